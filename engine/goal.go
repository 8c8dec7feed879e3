package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
)

var (
	// ErrNoGoal is returned by what needs a goal when the worktree has none.
	ErrNoGoal = rules.ErrNoGoal
	// ErrLiveCycle is returned by what would replace or retire the goal of a cycle that has not ended.
	ErrLiveCycle = cycle.ErrLive
)

// GoalFile returns the path of the worktree's goal, from its root, or [ErrNoGoal].
func (w *Worktree) GoalFile() (string, error) { return w.rooms().rules.GoalFile() }

// ReadGoal reads the goal in file, which is absolute or from the worktree's root, against the worktree's profile.
func (w *Worktree) ReadGoal(file string) (*cue.Goal, error) { return w.rooms().rules.ReadGoal(file) }

// DraftGoal makes text, in CUE, the worktree's goal. It leaves nothing behind
// if the text is not a valid goal, and never replaces one.
func (w *Worktree) DraftGoal(ctx context.Context, text []byte) (string, error) {
	if err := w.rooms().cycle.Idle(ctx); err != nil {
		return "", err
	}
	return w.rooms().rules.DraftGoal(text)
}

// RetireGoal moves the goal to the archive, and returns its new path from the worktree's root.
func (w *Worktree) RetireGoal(ctx context.Context) (string, error) {
	if err := w.rooms().cycle.Idle(ctx); err != nil {
		return "", err
	}
	return w.rooms().rules.RetireGoal()
}
