package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Verdict is the answer to a call. The zero value denies.
type Verdict struct {
	policies.Decision
	// Request names the call in the journal and for "uah approve". An identical call has the same one.
	Request string
	// Approval is the request whose approval let the call through.
	Approval string
}

// Decide judges a tool call, and journals the decision before it returns.
// With an error, the verdict denies.
func (w *Worktree) Decide(ctx context.Context, from Caller, call Call) (Verdict, error) {
	call.Runtime, call.Session = from.Runtime, from.Session
	event := w.describe(from, call)
	if w.passPaused(ctx, event) {
		return Verdict{Decision: policies.Decision{Outcome: policies.Allow}, Request: event.Request}, nil
	}
	rules, err := w.judge(ctx, call, &event)
	if err != nil {
		event.Error = w.oneLine(err.Error(), call)
		_ = w.recordOnce(ctx, from, journal.KindCall, event.Request, event) // the call is blocked either way
		return Verdict{}, err
	}
	err = w.recordHook(ctx, func(tx *journal.Tx) error {
		if first, found, err := decidedAlready(ctx, tx.Reader, from, event); err != nil || found {
			event = first
			return err
		}
		if err := tx.KeepRules(ctx, rules.Policies.Digest(), rules.Policies.Bytes()); err != nil {
			return err
		}
		_, err := tx.Append(ctx, journal.KindCall, event.Request, event)
		return err
	})
	if err != nil {
		return Verdict{}, err
	}
	verdict := Verdict{Decision: event.Decided[0].Decision, Request: event.Request, Approval: event.Approval}
	verdict.Outcome = event.Outcome
	return verdict, nil
}

// judge puts the call to the rules, and notes their decision in its event.
func (w *Worktree) judge(ctx context.Context, call Call, event *journal.Call) (*Rules, error) {
	rules, err := w.Rules()
	if err != nil {
		return nil, err
	}
	input, err := w.input(call, rules, event.Time.Truncate(time.Second))
	if err != nil {
		return nil, err
	}
	record, err := rules.Policies.Decide(ctx, "tool", input)
	if err != nil {
		return nil, err
	}
	var detail struct{ Observed bool }
	_ = json.Unmarshal(record.Decision.Detail, &detail) // there may be none
	event.Decided, event.Outcome, event.Observed = []policies.Record{record}, record.Decision.Outcome, detail.Observed
	return rules, nil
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
	return w.recordOnce(ctx, from, journal.KindResult, described.Request, journal.Result{
		Hook: described.Hook, Request: described.Request, Tool: described.Tool, Summary: described.Summary,
		Failed: failure != "", Error: w.oneLine(failure, call),
	})
}
