package call

import (
	"context"
	"errors"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// record writes the decision, and uses up an approval, in one transaction.
func (d *Decider) record(ctx context.Context, j *judgement) error {
	store, err := d.Home.Journal(ctx)
	if err != nil {
		return err
	}
	durability := journal.Crash
	if j.event.Outcome == policies.Ask {
		// An approval that a power cut made unused again could be used twice.
		durability = journal.PowerLoss
		if err := d.prepareAsk(ctx, j); err != nil {
			return err
		}
	}
	return store.Update(ctx, durability, func(tx *journal.Tx) error {
		if err := j.inCycle.Recheck(ctx, tx); err != nil {
			return err
		}
		if first, found, err := j.decidedAlready(ctx, tx); err != nil || found {
			j.event = first
			return err
		}
		return d.appendCall(ctx, tx, j)
	})
}

func (d *Decider) appendCall(ctx context.Context, tx *journal.Tx, j *judgement) error {
	if err := j.recount(ctx, tx); err != nil {
		return err
	}
	if j.event.Outcome == policies.Ask {
		if err := d.claimApproval(ctx, tx, j); err != nil {
			return err
		}
	}
	if err := tx.KeepRules(ctx, j.rules.Policies.Digest(), j.rules.Policies.Bytes()); err != nil {
		return err
	}
	if err := j.inCycle.Record(ctx, tx, j.event.Outcome); err != nil {
		return err
	}
	if err := j.countInSession(ctx, tx); err != nil {
		return err
	}
	_, err := tx.Append(ctx, journal.KindCall, j.event.Request, j.event)
	return err
}

// decidedAlready finds the event of a call that arrives for the second time. It
// counts only while the rules still say what they said then, so no answer is stale.
func (j *judgement) decidedAlready(ctx context.Context, tx *journal.Tx) (first journal.Call, found bool, err error) {
	e, found, err := session.Earlier(ctx, tx, j.from, j.event.Request, journal.KindCall)
	if err != nil || !found {
		return first, false, err
	}
	if err := e.Decode(&first); err != nil || first.Digest != j.event.Digest || len(first.Decided) == 0 {
		return first, false, err
	}
	was, is := first.Decided[0], j.event.Decided[0]
	if was.Rules == is.Rules && was.Decision.Outcome != is.Decision.Outcome {
		if is, err = j.decideInSessionOf(ctx, was); err != nil {
			return first, false, err
		}
	}
	return first, was.Rules == is.Rules && was.Decision.Outcome == is.Decision.Outcome, nil
}

// recordFailure journals, if it can, why a call could not be decided. The call is blocked either way.
func (d *Decider) recordFailure(ctx context.Context, from session.Caller, call Call, event journal.Call, failure error) {
	if errors.Is(failure, cycle.ErrDamaged) || errors.Is(failure, journal.ErrUnavailable) {
		return // a damaged journal is left exactly as it is
	}
	event.Error = d.oneLine(failure.Error(), call)
	_ = d.Sessions.RecordOnce(ctx, from, journal.KindCall, event.Request, event)
}

// Block journals a call that was turned away before the policies could be asked.
func (d *Decider) Block(ctx context.Context, from session.Caller, call Call, why string) error {
	event := d.describe(from, call)
	event.Error, event.Cycle = d.oneLine(why, call), d.liveCycle(ctx)
	return d.Sessions.RecordOnce(ctx, from, journal.KindCall, event.Request, event)
}

// Finish journals that a call ran. The failure is empty if it succeeded.
func (d *Decider) Finish(ctx context.Context, from session.Caller, call Call, failure string) error {
	described := d.describe(from, call)
	result := journal.Result{
		Hook: described.Hook, Request: described.Request, ID: described.ID, Tool: described.Tool, Summary: described.Summary,
		Failed: failure != "", Error: d.oneLine(failure, call),
	}
	result.Cycle = d.liveCycle(ctx)
	d.finishSnapshot(ctx, call, described)
	return d.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		if _, found, err := session.Earlier(ctx, tx, from, result.Request, journal.KindResult); err != nil || found {
			return err
		}
		if err := d.accountForLaunch(ctx, tx, from, call, result); err != nil {
			return err
		}
		if err := approval.Prompted(ctx, tx, result.Request, result.Stamp); err != nil {
			return err
		}
		_, err := tx.Append(ctx, journal.KindResult, result.Request, result)
		return err
	})
}

// liveCycle returns the id of the cycle that is under way, or "".
func (d *Decider) liveCycle(ctx context.Context) string {
	if state, err := d.Cycle.Known(ctx); err == nil && state.Live() {
		return state.ID
	}
	return ""
}
