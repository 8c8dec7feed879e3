package session

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

const (
	// twinWindow is how far apart two hooks may report the same event.
	twinWindow = 10 * time.Second
	// retryWindow is longer than any hook lives.
	retryWindow = time.Minute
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

// Earlier finds the event that already stands for this report: its own first
// attempt, or its twin from another hook. The same hook reporting the same thing
// again is a new event, whatever ids the runtime gave it.
func Earlier(ctx context.Context, r journal.Reader, c Caller, key string, kinds ...string) (journal.Event, bool, error) {
	if c.Via == "" && !c.Retry {
		return journal.Event{}, false, nil
	}
	for e, err := range r.Events(ctx, journal.Filter{Kinds: kinds, Key: key, Newest: true}) {
		var was journal.Hook
		if err == nil {
			err = e.Decode(&was)
		}
		if err != nil {
			return e, false, err
		}
		age := time.Since(was.Time).Abs()
		retried := c.Retry && was.Delivery == c.Delivery
		twin := c.Via != "" && was.Via != c.Via && was.Runtime == c.Runtime && was.Session == c.Session && age < twinWindow
		if retried || twin || !c.Retry || age > retryWindow {
			return e, retried || twin, nil
		}
	}
	return journal.Event{}, false, nil
}

// RecordOnce appends an event that needs no decision, unless it is there already.
func (s *Sessions) RecordOnce(ctx context.Context, from Caller, kind, key string, payload any) error {
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		_, found, err := Earlier(ctx, tx.Reader, from, key, kind)
		if err == nil && !found {
			_, err = tx.Append(ctx, kind, key, payload)
		}
		return err
	})
}
