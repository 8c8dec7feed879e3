package journal

import (
	"time"

	"github.com/universal-agent-harness/uah/policies"
)

// The kinds of event that hooks write.
const (
	// KindCall is a [Call], and KindResult its [Result]. Their key is the request's id.
	KindCall   = "call"
	KindResult = "result"
	// KindSessionStart and KindSessionEnd are a [Session]. Their key is the runtime's id for it.
	KindSessionStart = "session_start"
	KindSessionEnd   = "session_end"
	// KindStop is a [Stop] that was allowed or refused, and KindUnverified one that
	// was let go in spite of an objection. Their key is the tree's id.
	KindStop       = "stop"
	KindUnverified = "stopped_unverified"
	// KindPause is a [Pause]. One that ends no later than its own time lifts an earlier one.
	KindPause = "pause"
)

// Hook is the stamp of an event that a runtime reported.
type Hook struct {
	Stamp
	// Via is the hook that it came through, for a runtime that has several. Delivery is the id of this one report.
	Via      string `json:"via,omitempty"`
	Delivery string `json:"delivery,omitempty"`
	// Agent is the runtime's id for the subagent that it is about, if any.
	Agent string `json:"agent,omitempty"`
}

// Call is a tool call and the answer that it got.
type Call struct {
	Hook
	// Digest is the SHA-256 of exactly what the call would do, and Request is its first few digits.
	Request string `json:"request"`
	Digest  string `json:"digest"`
	Tool    string `json:"tool"`
	// ID is the runtime's own id for the call, if it gives one.
	ID string `json:"call_id,omitempty"`
	// Summary is one line, with no secret and no home folder in it.
	Summary string           `json:"summary"`
	Outcome policies.Outcome `json:"outcome"`
	// Approval is the request whose approval let the call through.
	Approval string `json:"approval,omitempty"`
	// Paused marks a call that passed unjudged, and Observed one that was judged but could not be blocked.
	Paused   bool `json:"paused,omitempty"`
	Observed bool `json:"observed,omitempty"`
	// Error is why nothing could be decided.
	Error string `json:"error,omitempty"`
}

// Result says that a call ran. Its output is not kept.
type Result struct {
	Hook
	Request string `json:"request"`
	ID      string `json:"call_id,omitempty"`
	Tool    string `json:"tool"`
	Summary string `json:"summary"`
	Failed  bool   `json:"failed,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Session is the start or the end of an agent's conversation.
type Session struct {
	Hook
	// Commit is HEAD at the start.
	Commit string `json:"commit,omitempty"`
	// Strays holds the blob of each file that had left the goal's scope before the start, or had changed at all if there was no goal.
	Strays map[string]string `json:"strays,omitempty"`
}

// Stop is an agent's attempt to end its turn with a changed tree.
type Stop struct {
	Hook
	Goal    string           `json:"goal"`
	Tree    string           `json:"tree"`
	Outcome policies.Outcome `json:"outcome"`
	// InARow counts the refusals of this turn, this one included.
	InARow int `json:"in_a_row,omitempty"`
	// Error is why the stop could not be checked.
	Error string `json:"error,omitempty"`
}

// Pause is a person's lifting of the hooks' checks.
type Pause struct {
	Stamp
	Until  time.Time `json:"until"`
	By     string    `json:"by,omitempty"`
	Reason string    `json:"reason,omitempty"`
}
