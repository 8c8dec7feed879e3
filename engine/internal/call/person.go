package call

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/policies"
)

// decideAfterPerson decides a call. If that would ask what a person has just turned down, the policies get the reason, and decide again.
func (d *Decider) decideAfterPerson(ctx context.Context, j *judgement) error {
	if err := j.decide(ctx); err != nil || j.event.Outcome != policies.Ask {
		return err
	}
	store, err := d.Home.Journal(ctx)
	if err != nil {
		return err
	}
	if j.input.TurnedDown, err = approval.Refused(ctx, store.Reader, j.event.Request, j.event.Digest, j.event.Time); j.input.TurnedDown == nil {
		return err
	}
	return j.decide(ctx)
}

// holdToHalt lets this program's own rules answer for a halted session where those in force do not deny:
// a cycle that release 1 started has frozen rules that know of no halt.
func (j *judgement) holdToHalt(ctx context.Context, record policies.Record) (policies.Record, error) {
	if j.session.Halt == nil || record.Decision.Outcome == policies.Deny {
		return record, nil
	}
	current := *j.rules
	current.Policies = policies.New()
	own, err := current.Policies.Decide(ctx, "tool", j.input)
	if err != nil || own.Decision.Outcome != policies.Deny {
		return record, err
	}
	j.rules = &current
	return own, nil
}

// noteTold takes from the session each refusal that this call's answer passes on. Only a call that is allowed shows its warnings.
func (j *judgement) noteTold() {
	if j.input.Session == nil {
		return
	}
	for _, refusal := range j.input.Session.TurnedDown {
		if j.event.Outcome == policies.Allow || refusal.Request == j.event.Request {
			j.session.Told(refusal.Request)
		}
	}
}
