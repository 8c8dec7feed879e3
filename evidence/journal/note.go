package journal

// KindLost is a [Note] that says that earlier events, or a whole earlier journal, are gone.
const KindLost = "journal_lost"

// The kinds of event that keep what a team knows. Each starts with a [Note].
const (
	// KindClaim is a change of a claim's status, made or refused. Its key is the claim's id.
	KindClaim = "claim"
	// KindMemory holds a memory entry as it stands afterwards. Its key is the entry's id.
	KindMemory = "memory"
)

// Note is an event that one line describes.
type Note struct {
	Stamp
	Summary string `json:"summary"`
}
