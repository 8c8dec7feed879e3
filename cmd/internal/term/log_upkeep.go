package term

import (
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// JournalCheck is the result of "uah log verify".
type JournalCheck struct {
	Versioned
	Valid  bool           `json:"valid"`
	Events int64          `json:"events"`
	Head   string         `json:"head"`
	Damage *JournalDamage `json:"damage,omitempty"`
	// Losses are the events which say that earlier ones are gone.
	Losses []JournalDamage `json:"losses,omitempty"`
}

// JournalDamage is where a journal stops being trustworthy.
type JournalDamage struct {
	Seq    int64  `json:"seq"`
	Reason string `json:"reason"`
}

// Print says that the journal is intact. Damage is told as a refusal.
func (v JournalCheck) Print(out *Stream) {
	if v.Valid {
		out.Printf("The journal is %s: %d events, ending in %s.\n", Good.Of("intact"), v.Events, v.Head)
	}
	for _, loss := range v.Losses {
		out.Printf("Event %d says that %s.\n", loss.Seq, Notice.Of(loss.Reason))
	}
}

// Pruning is the result of "uah log prune".
type Pruning struct {
	Versioned
	Applied bool `json:"applied"`
	engine.Pruning
}

// Print says what was archived, or what would be.
func (v Pruning) Print(out *Stream) {
	if v.Kept != "" {
		out.Printf("Some old events stay, because %s.\n", v.Kept)
	}
	kilobytes := (v.Bytes + 999) / 1000
	switch {
	case v.Events == 0:
		out.Printf("Nothing to prune.\n")
	case v.Applied:
		out.Printf("Archived %d events (%d kB) in %s/%s\nsha256 %s\n", v.Events, kilobytes, paths.State, v.File, v.SHA256)
	default:
		out.Printf("Would archive %d events (%d kB), up to event %d.\nnext: the same with --apply\n", v.Events, kilobytes, v.Last)
	}
}
