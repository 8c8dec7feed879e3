package session

import (
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Caller is who reports an event, and how. Every field may be empty.
type Caller struct {
	// Runtime is the agent's name, such as "claude", and Session its id for the conversation.
	Runtime, Session string
	// Worker is the name that the agent was given to work under.
	Worker string
	// Agent is the runtime's id for the subagent that calls. It is empty for the session's own agent.
	Agent string
	// Model is the name that the runtime reports for the caller's model.
	Model string
	// Spend is what the runtime says that the session and its subagents have used so far.
	Spend Spend
	// Asks is true when the runtime can put a question to a person.
	Asks bool
	// Via names the hook, where another may report the same event. The two reports are then decided once.
	Via string
	// Delivery is unique to one report. With Retry set, the answer that it already got is returned.
	Delivery string
	Retry    bool
	// Routed says that the client hands this shell call to "uah exec". Sandboxed says that the client's own
	// sandbox holds it to the plan. A result that is reported must say the same as its call.
	Routed, Sandboxed bool
	// Tier is set by "uah exec" itself: the best at which it can confine the command.
	Tier string
}

// Stamp starts the event of what a caller reports now.
func Stamp(c Caller) journal.Hook {
	stamp := journal.Stamp{Time: time.Now().UTC(), Runtime: c.Runtime, Session: c.Session, Worker: c.Worker}
	return journal.Hook{Stamp: stamp, Via: c.Via, Delivery: c.Delivery, Agent: c.Agent}
}
