package engine

import "github.com/universal-agent-harness/uah/internal/own"

// ownWorktree holds what only uah's own commands ask of a worktree.
type ownWorktree struct{ w *Worktree }

// Own is for uah's own commands. What it returns may change in any release.
func (w *Worktree) Own(own.Key) ownWorktree { return ownWorktree{w} } //revive:disable-line:unexported-return
