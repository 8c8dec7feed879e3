// Package launches keeps the record of confined commands: each launch, the hosts that it asks for, and what it is refused.
// It also runs gates' commands.
package launches

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Launch is a launch's event, with its plan.
type Launch struct {
	// Seq is 0 for a gate's launch in a worktree that has no journal.
	Seq int64
	journal.Launch
	Planned *plan.Decided
}

// Append journals a launch under a plan.
func Append(ctx context.Context, tx *journal.Tx, event journal.Launch, decided *plan.Decided) (*Launch, error) {
	event.Tier, event.Why, event.Plan = decided.Result.Tier, decided.Result.Why, decided.Digest()
	event.Decided = append(event.Decided, decided.Record)
	if decided.Policies != nil {
		if err := tx.KeepRules(ctx, decided.Policies.Digest(), decided.Policies.Bytes()); err != nil {
			return nil, err
		}
	}
	appended, err := tx.Append(ctx, journal.KindLaunch, event.Request, event)
	return &Launch{appended.Seq, event, decided}, err
}

// Read returns the launch whose event has a number.
func Read(ctx context.Context, r journal.Reader, seq int64) (*Launch, error) {
	for e, err := range r.Events(ctx, journal.Filter{After: seq - 1, Limit: 1}) {
		if err != nil {
			return nil, err
		}
		l := &Launch{Seq: seq}
		if e.Seq != seq || e.Kind != journal.KindLaunch {
			break
		}
		if err := e.Decode(&l.Launch); err != nil {
			return nil, err
		}
		records := l.Decided
		if len(records) == 0 {
			return nil, errors.New("the launch has no plan")
		}
		l.Planned, err = plan.Recorded(records[len(records)-1])
		return l, err
	}
	return nil, fmt.Errorf("the journal's event %d is no launch", seq)
}

// Denials starts the event of what the launch was refused.
func (l *Launch) Denials(refusal Refusal) journal.Denials {
	event := journal.Denials{Stamp: l.Stamp, Launch: l.Seq, Request: l.Request, Summary: l.Summary, Denied: refusal.Denied}
	event.Time, event.Decided = time.Now().UTC(), nil
	return event
}
