package journal

// The kinds of event that the cycle writes.
const (
	// KindCycle is a [Step] that was taken. A cycle's state is a fold over these.
	KindCycle = "cycle"
	// KindRefusal is a [Step] that was refused, and changed nothing.
	KindRefusal = "refusal"
	// KindHeartbeat is a bare [Stamp]: the lock's holder was at work.
	KindHeartbeat = "heartbeat"
	// KindRehearsal is a bare [Stamp]: a dry run was let through. Its key stands for the command.
	KindRehearsal = "rehearsal"
	// KindBinding is a [Binding].
	KindBinding = "binding"
)

// Action is what a step does.
type Action string

// The actions. All but baseline, measure and archive, which the engine takes itself, are commands.
const (
	ActionStart      Action = "start"
	ActionBaseline   Action = "baseline" // counted the tests at the start
	ActionAdvance    Action = "advance"
	ActionMeasure    Action = "measure" // ran the gates
	ActionReview     Action = "review"
	ActionClose      Action = "close"
	ActionArchive    Action = "archive"
	ActionPause      Action = "pause"
	ActionBlock      Action = "block"
	ActionResume     Action = "resume"
	ActionRelease    Action = "release"
	ActionCheckpoint Action = "checkpoint"
	ActionRestore    Action = "restore"
	ActionRevert     Action = "revert"
	ActionPlan       Action = "plan"
	ActionTodo       Action = "todo"
	ActionAmend      Action = "amend"
	ActionAbort      Action = "abort"
	ActionRecover    Action = "recover"
)

// Step is one move of a cycle. Past the first few, each field belongs to some actions only.
type Step struct {
	Stamp
	Action Action `json:"action"`
	// From and To are states. They are equal for a step that stays in place.
	From string `json:"from"`
	To   string `json:"to"`
	// Follows is the hash of the cycle's step before, so that a cycle can be checked without reading every call.
	Follows string `json:"follows,omitempty"`
	// Identity is how the worker's name is known: "declared", "observed" by a hook, or "signed".
	Identity string `json:"identity,omitempty"`
	// Holder has the lock after the step. It is empty when the lock is free.
	Holder string `json:"holder,omitempty"`
	// Displaced is the worker whose expired lock the step took over.
	Displaced string `json:"displaced,omitempty"`
	// Note is the state's artefact, or the step's reason.
	Note string `json:"note,omitempty"`
	// File is where the note was read.
	File     string `json:"file,omitempty"`
	Rollback string `json:"rollback,omitempty"`
	// External marks a block that nobody in the cycle can lift.
	External bool `json:"external,omitempty"`

	Origin *Origin `json:"origin,omitempty"`
	// Frozen holds the rules from this step on.
	Frozen *Frozen `json:"frozen,omitempty"`
	// Diff is what an amendment changed, and Approval is the request that it, or a signed review, was approved under.
	Diff     string `json:"diff,omitempty"`
	Approval string `json:"approval,omitempty"`

	Proof  *Proof  `json:"proof,omitempty"`
	Review *Review `json:"review,omitempty"`
	// Work is the worktree as the step found it. Restored is the event whose work was put back.
	Work     *Work `json:"work,omitempty"`
	Restored int64 `json:"restored,omitempty"`
	Todo     *Todo `json:"todo,omitempty"`
	// Archive is the SHA-256 of the archive's SHA256SUMS.
	Archive string `json:"archive,omitempty"`
}

// Origin is where a cycle begins.
type Origin struct {
	Goal string `json:"goal"`
	// Commit is HEAD at the start, and is empty before the first commit.
	Commit string `json:"commit"`
	Branch string `json:"branch,omitempty"`
	// Previous is the failed cycle on the same goal whose corrections and producers this one inherits.
	Previous    string   `json:"previous,omitempty"`
	Corrections int      `json:"corrections,omitempty"`
	Producers   []string `json:"producers,omitempty"`
}

// Frozen names, by the digests that [Reader.Rules] takes, all that only an amendment can change.
type Frozen struct {
	// Goal and Profile are JSON, with every default filled in.
	Goal     string `json:"goal"`
	Profile  string `json:"profile"`
	Policies string `json:"policies"`
	// Files is a list of the hashes of the frozen files and of the files of rules.
	Files string `json:"files"`
}

// Proof sums up one run of the gates.
type Proof struct {
	// Event is the event that holds the whole result.
	Event   int64  `json:"event,omitempty"`
	Verdict string `json:"verdict"`
	// Trees holds the tree that was measured and, if the commands left files behind, the tree with those.
	Trees []string    `json:"trees"`
	Gates []GateProof `json:"gates"`
	Tests Tests       `json:"tests"`
}

// GateProof is the verdict of one of the profile's gates.
type GateProof struct {
	Name    string `json:"name"`
	Verdict string `json:"verdict"`
	Why     string `json:"why,omitempty"`
}

// Tests counts the tests of every gate that reads test results.
type Tests struct {
	// Verdict is the worst of those gates'. With "error", or none, the counts mean nothing.
	Verdict string `json:"verdict"`
	Total   int    `json:"total"`
	Skipped int    `json:"skipped"`
}

// Review is a reviewer's word on one piece of work.
type Review struct {
	// Verdict is "approve" or "changes".
	Verdict string `json:"verdict"`
	// Answers holds the answer to each review criterion, by its id.
	Answers map[string]string `json:"answers"`
	// Producers are those whom the reviewer was found not to be.
	Producers []string `json:"producers"`
}

// Work is the worktree at one moment.
type Work struct {
	// Base is the commit that changes were measured against, and Commit is HEAD.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
	// Patch is the SHA-256 of the uncommitted work, which is kept beside the journal. It is empty if there was none.
	Patch string `json:"patch,omitempty"`
	// Content is a digest of the changed files that are not documentation.
	Content string `json:"content,omitempty"`
}

// Todo is one item of a cycle's list. A later one with the same number replaces it.
type Todo struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
	Done   bool   `json:"done"`
}

// Binding ties the runtime's session in its stamp to the stamp's worker, for good.
type Binding struct {
	Stamp
	// Adopted is true for a session that gave no name, but edited files under the worker's lock.
	Adopted bool `json:"adopted,omitempty"`
}
