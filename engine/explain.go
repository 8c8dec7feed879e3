package engine

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/policies"
)

// Explain decides a call as [Worktree.Decide] would, but records nothing and uses up no approval.
func (w *Worktree) Explain(ctx context.Context, call Call) (policies.Record, error) {
	rules, err := w.Rules()
	if err != nil {
		return policies.Record{}, err
	}
	return w.explain(ctx, call, rules)
}

func (w *Worktree) explain(ctx context.Context, call Call, rules *Rules) (policies.Record, error) {
	input, err := w.input(call, rules, time.Now().Truncate(time.Second))
	if err != nil {
		return policies.Record{}, err
	}
	return rules.Policies.Decide(ctx, "tool", input)
}
