package engine

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/policies"
)

// Explain decides a call as [Worktree.Decide] would, but records nothing and uses up no approval.
func (w *Worktree) Explain(ctx context.Context, call Call) (policies.Record, error) {
	state, err := w.machine().State(ctx)
	if err != nil {
		return policies.Record{}, err
	}
	j := &judged{state: state, event: w.describe(Caller{Runtime: call.Runtime, Session: call.Session}, call)}
	if err := w.judge(ctx, call, j); err != nil {
		return policies.Record{}, err
	}
	return j.event.Decided[0], nil
}

// explain decides a call under given rules, as if no cycle were live.
func (w *Worktree) explain(ctx context.Context, call Call, rules *Rules) (policies.Record, error) {
	input, err := w.input(call, rules, time.Now().Truncate(time.Second))
	if err != nil {
		return policies.Record{}, err
	}
	return rules.Policies.Decide(ctx, "tool", input)
}
