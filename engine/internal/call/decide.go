package call

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// maxAttempts bounds how often a call is judged again because the cycle moved meanwhile.
const maxAttempts = 20

// Decider judges the calls of one worktree.
type Decider struct {
	Home     *home.Home
	Rules    *rules.Loader
	Cycle    *cycle.Machine
	Sessions *session.Sessions
}

// Verdict is the answer to a call. The zero value denies.
type Verdict struct {
	policies.Decision
	// Request names the call in the journal and for "uah approve". An identical call has the same one.
	Request string
	// Approval is the request whose approval let the call through.
	Approval string
	// Prompt is true for an ask that a yes in the runtime's own prompt may answer.
	Prompt bool
}

// judgement is a call, and all that its decision rests on.
type judgement struct {
	from  session.Caller
	call  Call
	event journal.Call
	state *cycle.State

	rules   *rules.Rules
	input   *toolInput
	inCycle *cycle.Call
	session session.Summary
	// overtaken names the session's refusals that it need no longer hear of.
	overtaken []string
	// snapshots holds one for each worktree that the call may change, and that could be recorded.
	snapshots []*undo.Snapshot

	// request is set for an ask, and objections say why an approval of it did not serve.
	request    journal.Request
	objections []policies.Reason
}

// Decide judges a tool call in four steps: describe, facts, decide, record.
// The decision is in the journal before it returns. With an error, the verdict denies.
func (d *Decider) Decide(ctx context.Context, from session.Caller, call Call) (Verdict, error) {
	call.Runtime, call.Session = from.Runtime, from.Session
	event := d.describe(from, call)
	if d.Sessions.PassPaused(ctx, event) {
		return Verdict{Decision: policies.Decision{Outcome: policies.Allow}, Request: event.Request}, nil
	}
	// The cycle seldom moves, so the call is judged by what is known, and that is checked as it is recorded.
	state, err := d.Cycle.Known(ctx)
	for attempt := 1; err == nil; attempt++ {
		j := &judgement{from: from, call: call, event: event, state: state}
		err = d.gatherFacts(ctx, j)
		if err == nil {
			d.noteStart(ctx, j)
			d.takeSnapshot(ctx, j)
			err = d.decideAfterPerson(ctx, j)
		}
		if err == nil {
			err = d.record(ctx, j)
		}
		j.dropSnapshot(ctx, err)
		if err == nil {
			return j.verdict(), nil
		}
		if current, moved := d.cycleMoved(ctx, state, err); moved && attempt < maxAttempts {
			state, err = current, nil
		}
	}
	d.recordFailure(ctx, from, call, event, err)
	return Verdict{}, err
}

// gatherFacts builds Rego's input under the rules in force. It writes nothing.
func (d *Decider) gatherFacts(ctx context.Context, j *judgement) (err error) {
	if j.rules, err = d.Cycle.RulesOf(ctx, j.state); err != nil {
		return err
	}
	if j.input, err = d.input(ctx, j.call, j.rules, j.event.Time.Truncate(time.Second)); err != nil {
		return err
	}
	if err = d.expectConfinement(ctx, j); err != nil {
		return err
	}
	if j.inCycle, err = d.Cycle.Call(ctx, j.state, j.rules, j.event.Stamp, j.input.Effects); err != nil {
		return err
	}
	j.inCycle.Stamp(&j.event.Stamp)
	j.input.Cycle = j.inCycle.Cycle
	summary, err := d.Sessions.Of(ctx, j.from, j.event.Time)
	if err != nil {
		return err
	}
	if j.overtaken, err = d.overtakenRefusals(ctx, summary); err != nil {
		return err
	}
	j.setSession(summary)
	return nil
}

// decide asks the policies, and notes their decision in the call's event.
func (j *judgement) decide(ctx context.Context) error {
	record, err := j.rules.Policies.Decide(ctx, "tool", j.input)
	if err == nil {
		record, err = j.holdToHalt(ctx, record)
	}
	if err != nil {
		return err
	}
	var detail struct{ Observed bool }
	_ = json.Unmarshal(record.Decision.Detail, &detail) // there may be none
	j.event.Decided = []policies.Record{record}
	j.event.Outcome, j.event.Observed = record.Decision.Outcome, detail.Observed
	return nil
}

func (j *judgement) verdict() Verdict {
	verdict := Verdict{Decision: j.event.Decided[0].Decision, Request: j.event.Request, Approval: j.event.Approval}
	verdict.Outcome = j.event.Outcome // an approval may have turned an ask into an allow
	if verdict.Outcome == policies.Ask {
		verdict.Ask = slices.Concat(verdict.Ask, j.objections)
		verdict.Prompt = j.request.Prompted
	}
	return verdict
}

// cycleMoved reports whether an attempt may have failed only because the cycle is no longer as it was known.
func (d *Decider) cycleMoved(ctx context.Context, known *cycle.State, failure error) (*cycle.State, bool) {
	current, err := d.Cycle.State(ctx)
	return current, err == nil && (current != known || errors.Is(failure, cycle.ErrMoved))
}
