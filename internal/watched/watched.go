// Package watched is what the engine tells a person who supervises agents, and the list of worktrees to ask.
// Its JSON is what "uah watch --format json" prints.
package watched

import "time"

// The kinds of event that such a person writes to the journal.
const (
	// KindHalt is the halt of a session, or its lifting. Its key is the session's id.
	KindHalt = "halt"
	// KindTurnedDown is the reason for which a request was refused. Its key is the request's id.
	KindTurnedDown = "turned_down"
)

// Span is how long a session is listed after its last event. A request waits for as long.
const Span = 24 * time.Hour

// Worktree is what goes on in one worktree.
type Worktree struct {
	Root     string
	Requests []Request
	Sessions []Session
	// PausedUntil is the end of a pause, if one is running.
	PausedUntil time.Time
	// Fault says why the worktree cannot be read. Nothing else is known of it then.
	Fault string
}

// Request is something that waits for a person.
type Request struct {
	ID      string    `json:"id"`
	Kind    string    `json:"kind"`
	Digest  string    `json:"digest"`
	Time    time.Time `json:"time"`
	Runtime string    `json:"runtime,omitempty"`
	Session string    `json:"session,omitempty"`
	Worker  string    `json:"worker,omitempty"`
	// Summary is the journal's short form, and Text is all that an approval would cover.
	Summary string `json:"summary"`
	Text    string `json:"text"`
	// Partial says why Text is not all of it, if it is not.
	Partial string `json:"partial,omitempty"`
	// Conceals is true if a redacted part of Text holds more than a token.
	Conceals bool     `json:"conceals,omitempty"`
	Effects  []Effect `json:"effects"`
	Reasons  []Reason `json:"reasons"`
	// Programs are the unknown programs whose later calls a yes also approves.
	Programs []string `json:"programs,omitempty"`
	// Prompted is true when the runtime was told to ask in its own prompt too.
	Prompted bool `json:"prompted,omitempty"`
}

// Effect is one kind of thing that a call would do, such as "writes" or "publish", and to what.
type Effect struct {
	Kind     string   `json:"kind"`
	Subjects []string `json:"subjects"`
}

// Reason is a rule that asks.
type Reason struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Level   int    `json:"level,omitempty"`
	Layer   string `json:"layer,omitempty"`
	// Approvers is how many distinct people must approve. Zero means one.
	Approvers int `json:"approvers,omitempty"`
}

// Session is an agent's conversation, with its subagents.
type Session struct {
	ID      string    `json:"id"`
	Runtime string    `json:"runtime"`
	Began   time.Time `json:"began"`
	Last    time.Time `json:"last"`
	Ended   bool      `json:"ended"`
	// Calls counts them all. Refused are among them.
	Calls     int64 `json:"calls"`
	Refused   int64 `json:"refused"`
	Subagents int64 `json:"subagents"`
	LastCall  Call  `json:"last_call,omitzero"`
	// Tier is that of its last command. It is empty until it has run one.
	Tier string `json:"tier,omitempty"`
	// Gates holds each gate's last verdict in the worktree since the session began.
	Gates map[string]string `json:"gates"`
	Spend Spend             `json:"spend"`
	Halt  *Halt             `json:"halt,omitempty"`
}

// Call is a tool call and its outcome.
type Call struct {
	Time    time.Time `json:"time"`
	Tool    string    `json:"tool"`
	Summary string    `json:"summary"`
	Outcome string    `json:"outcome"`
}

// Spend is what a runtime reports that a session has used. Zero means that it has not said.
type Spend struct {
	Tokens  int64   `json:"tokens,omitempty"`
	CostUSD float64 `json:"cost_usd,omitempty"`
}

// Halt is a person's order that a session make no more calls.
type Halt struct {
	Time   time.Time `json:"time"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}
