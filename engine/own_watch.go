package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Follower returns a reader of what goes on in the worktree.
func (o ownWorktree) Follower() *session.Follower {
	return &session.Follower{Sessions: o.w.rooms().sessions}
}

// Refuse turns a request down, with a reason that the agent reads. The caller must make sure that it is a person's.
func (o ownWorktree) Refuse(ctx context.Context, request journal.Request, by, reason string) error {
	return o.w.rooms().sessions.Refuse(ctx, request, by, reason)
}

// Halt has every later call of a session denied, or lifts that. The caller must make sure that a person wants it.
func (o ownWorktree) Halt(ctx context.Context, prefix, by, reason string, lift bool) (SessionOverview, error) {
	return o.w.rooms().sessions.Halt(ctx, prefix, by, reason, lift)
}

// Diff shows what a session did to this worktree's files.
func (o ownWorktree) Diff(ctx context.Context, runtime, id string) (string, error) {
	return undo.Of(o.w.Repo).Diff(ctx, undo.Session{Runtime: runtime, ID: id})
}
