package call

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/session"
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

// overtakenRefusals names the requests that a person turned down, and that have since been approved or asked for again, or have lapsed.
func (d *Decider) overtakenRefusals(ctx context.Context, summary session.Summary) (requests []string, err error) {
	for _, refusal := range summary.TurnedDown {
		store, err := d.Home.Journal(ctx)
		if err != nil {
			return nil, err
		}
		standing, err := approval.Refused(ctx, store.Reader, refusal.Request, refusal.Digest, summary.Last)
		if err != nil {
			return nil, err
		}
		if standing == nil {
			requests = append(requests, refusal.Request)
		}
	}
	return requests, nil
}

// noteTold takes from the session each refusal that this call's denial passes on, or that no longer stands.
func (j *judgement) noteTold() {
	for _, request := range j.overtaken {
		j.session.Told(request)
	}
	if j.input.Session == nil || j.event.Outcome != policies.Deny {
		return
	}
	for _, refusal := range j.input.Session.TurnedDown {
		j.session.Told(refusal.Request)
	}
}
