package journal

// The kinds of event that confinement writes.
const (
	// KindLaunch is a [Launch] and KindHost a [Host]. Their key is the call's request.
	KindLaunch = "launch"
	KindHost   = "host"
	// KindDenial is a [Denials]. Its key is "denied " and the call's request.
	KindDenial = "denial"
	// KindUnconfined is the [Result] of a command that was to be confined, and has no launch.
	// Its key is the runtime's id for the session.
	KindUnconfined = "unconfined"
)

// Launch says that a command is about to start, and what holds it. Decided has the plan's decision.
type Launch struct {
	Stamp
	// For is "call", "gate", "agent" for a worker that has no hooks, or "program" for one that is served apart from its line.
	// It is "channel" for uah itself and "helper" for git's ssh, signing or credential program, which run none of the agent's code.
	For string `json:"for"`
	// Call is the number of the event that let the command run, and Request is that call's.
	Call    int64  `json:"call,omitempty"`
	Request string `json:"request,omitempty"`
	Summary string `json:"summary"`
	// Tier is "full", "basic", "runtime" or "none". Why explains "none".
	Tier string `json:"tier"`
	Why  string `json:"why,omitempty"`
	// Plan is the SHA-256 of the plan, which is the detail of its decision.
	Plan string `json:"plan,omitempty"`
	// Approval is the request whose approval widened the plan.
	Approval string `json:"approval,omitempty"`
}

// Denials lists what a launched command tried and was refused, whether or not it noticed.
type Denials struct {
	Stamp
	// Launch is the number of the launch's event.
	Launch  int64    `json:"launch"`
	Request string   `json:"request,omitempty"`
	Summary string   `json:"summary"`
	Denied  []Denial `json:"denied"`
	// Approval is the request by which a person can give the same call all that Asked lists.
	Approval string   `json:"approval,omitempty"`
	Asked    []Denial `json:"asked,omitempty"`
}

// Denial is one thing that a plan did not give.
type Denial struct {
	// Access is "read", "write", "socket", "host", "connect" or "signal"; "credentials" for those that a program was
	// not given; or "create" for a protected file that appeared and was moved aside.
	Access string `json:"access"`
	// Target is a host, or a path: from the repository's root, from ~, or absolute.
	Target string `json:"target"`
}

// Host is the proxy's answer, the first time that a launched command asks for a host.
type Host struct {
	Stamp
	Launch  int64  `json:"launch"`
	Host    string `json:"host"`
	Allowed bool   `json:"allowed"`
}
