package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// maxJudgings bounds how often a call is judged again because the cycle moved meanwhile.
const maxJudgings = 20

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

// judged is a call, and all that its decision rests on.
type judged struct {
	event journal.Call
	state *cycle.State
	rules *Rules
	input *toolInput
	visit *cycle.Visit
	// request is set for an ask, and objections say why an approval of it did not serve.
	request    journal.Request
	objections []policies.Reason
}

// Decide judges a tool call, and journals the decision before it returns.
// With an error, the verdict denies.
func (w *Worktree) Decide(ctx context.Context, from Caller, call Call) (Verdict, error) {
	call.Runtime, call.Session = from.Runtime, from.Session
	event := w.describe(from, call)
	if w.passPaused(ctx, event) {
		return Verdict{Decision: policies.Decision{Outcome: policies.Allow}, Request: event.Request}, nil
	}
	// The cycle seldom moves, so the call is judged by what is known, and that is checked as it is recorded.
	state, err := w.machine().Known(ctx)
	for attempt := 1; err == nil; attempt++ {
		j := &judged{event: event, state: state}
		if err = w.judgeAndRecord(ctx, from, call, j); err == nil {
			return j.verdict(), nil
		}
		current, unread := w.machine().State(ctx)
		if unread == nil && attempt < maxJudgings && (current != state || errors.Is(err, cycle.ErrMoved)) {
			state, err = current, nil
		}
	}
	event.Error = w.oneLine(err.Error(), call)
	// The call is blocked either way. A damaged journal is left exactly as it is.
	if !errors.Is(err, ErrDamaged) && !errors.Is(err, journal.ErrUnavailable) {
		_ = w.recordOnce(ctx, from, journal.KindCall, event.Request, event)
	}
	return Verdict{}, err
}

func (j *judged) verdict() Verdict {
	verdict := Verdict{Decision: j.event.Decided[0].Decision, Request: j.event.Request, Approval: j.event.Approval}
	if verdict.Outcome = j.event.Outcome; verdict.Outcome == policies.Ask {
		verdict.Ask, verdict.Prompt = slices.Concat(verdict.Ask, j.objections), j.request.Prompted
	}
	return verdict
}

// judge puts the call to the rules in force, and notes their decision in its event. It writes nothing.
func (w *Worktree) judge(ctx context.Context, call Call, j *judged) (err error) {
	if j.rules, err = w.rulesOf(ctx, j.state); err != nil {
		return err
	}
	if j.input, err = w.input(call, j.rules, j.event.Time.Truncate(time.Second)); err != nil {
		return err
	}
	if j.visit, err = w.machine().Visit(ctx, j.state, (*cycle.Rules)(j.rules), j.event.Stamp, j.input.Effects); err != nil {
		return err
	}
	j.visit.Stamp(&j.event.Stamp)
	j.input.Cycle, j.input.Session = j.visit.Cycle, j.visit.Session
	record, err := j.rules.Policies.Decide(ctx, "tool", j.input)
	if err != nil {
		return err
	}
	var detail struct{ Observed bool }
	_ = json.Unmarshal(record.Decision.Detail, &detail) // there may be none
	j.event.Decided, j.event.Outcome, j.event.Observed = []policies.Record{record}, record.Decision.Outcome, detail.Observed
	return nil
}

func (w *Worktree) judgeAndRecord(ctx context.Context, from Caller, call Call, j *judged) error {
	if err := w.judge(ctx, call, j); err != nil {
		return err
	}
	store, err := w.Journal(ctx)
	durability := journal.Crash
	if err == nil && j.event.Outcome == policies.Ask {
		// An approval that a power cut made unused again could be used twice.
		durability, err = journal.PowerLoss, w.prepareAsk(ctx, from, call, j)
	}
	if err != nil {
		return err
	}
	return store.Update(ctx, durability, func(tx *journal.Tx) error {
		if err := j.visit.Recheck(ctx, tx); err != nil {
			return err
		}
		if first, found, err := decidedAlready(ctx, tx.Reader, from, j.event); err != nil || found {
			j.event = first
			return err
		}
		return w.recordCall(ctx, tx, j)
	})
}

func (w *Worktree) recordCall(ctx context.Context, tx *journal.Tx, j *judged) error {
	if j.event.Outcome == policies.Ask {
		if err := w.claim(ctx, tx, j); err != nil {
			return err
		}
	}
	if err := errors.Join(tx.KeepRules(ctx, j.rules.Policies.Digest(), j.rules.Policies.Bytes()), j.visit.Record(ctx, tx, j.event.Outcome)); err != nil {
		return err
	}
	_, err := tx.Append(ctx, journal.KindCall, j.event.Request, j.event)
	return err
}

// decidedAlready finds the event of a call that arrives for the second time. It
// counts only while the rules still say what they said then, so no answer is stale.
func decidedAlready(ctx context.Context, r journal.Reader, from Caller, now journal.Call) (first journal.Call, found bool, err error) {
	e, found, err := from.earlier(ctx, r, now.Request, journal.KindCall)
	if err != nil || !found {
		return first, false, err
	}
	if err := e.Decode(&first); err != nil || first.Digest != now.Digest || len(first.Decided) == 0 {
		return first, false, err
	}
	was, is := first.Decided[0], now.Decided[0]
	return first, was.Rules == is.Rules && was.Decision.Outcome == is.Decision.Outcome, nil
}

// Finish journals that a call ran. The failure is empty if it succeeded.
func (w *Worktree) Finish(ctx context.Context, from Caller, call Call, failure string) error {
	described := w.describe(from, call)
	result := journal.Result{
		Hook: described.Hook, Request: described.Request, Tool: described.Tool, Summary: described.Summary,
		Failed: failure != "", Error: w.oneLine(failure, call),
	}
	if state, err := w.machine().Known(ctx); err == nil && state.Live() {
		result.Cycle = state.ID
	}
	return w.recordHook(ctx, func(tx *journal.Tx) error {
		if _, found, err := from.earlier(ctx, tx.Reader, result.Request, journal.KindResult); err != nil || found {
			return err
		}
		if err := approval.Prompted(ctx, tx, result.Request, result.Stamp); err != nil {
			return err
		}
		_, err := tx.Append(ctx, journal.KindResult, result.Request, result)
		return err
	})
}
