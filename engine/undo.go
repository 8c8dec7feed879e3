package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/undo"
)

type (
	// UndoRequest says which changes to take back.
	UndoRequest = undo.Request
	// UndoReport is what an undo changes, or would.
	UndoReport = undo.Report
	// UndoPoint is a call that changed something.
	UndoPoint = undo.Listed
)

// Undo takes back a session's changes, once confirm has seen them and agreed.
func (w *Worktree) Undo(ctx context.Context, request UndoRequest, confirm func(UndoReport) bool) (UndoReport, error) {
	return undo.Of(w.Repo).Undo(ctx, request, confirm)
}

// UndoPoints lists, oldest first, the calls that changed something in the sessions whose ids start with the prefix.
func (w *Worktree) UndoPoints(ctx context.Context, session string) ([]UndoPoint, error) {
	return undo.Of(w.Repo).List(ctx, session)
}

// PurgeUndo removes all of the worktree's snapshots, and returns how many bytes that freed.
func (o ownWorktree) PurgeUndo(ctx context.Context) (int64, error) {
	return undo.Of(o.w.Repo).Purge(ctx)
}
