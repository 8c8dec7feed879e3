package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/gates"
)

// AcceptSecrets writes each secrets gate's baseline afresh, so that it accepts the
// secrets that are in the worktree now. It returns the files' paths from the root.
func (w *Worktree) AcceptSecrets(ctx context.Context) ([]string, error) {
	rules, err := w.gateRules(ctx, CheckOptions{})
	if err != nil {
		return nil, err
	}
	return gates.WriteBaselines(ctx, w.Repo, rules)
}
