package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Begin journals the start of a session, and returns the brief for its agent.
func (w *Worktree) Begin(ctx context.Context, from Caller) (string, error) {
	start, err := w.sessionStart(ctx, from)
	if err != nil {
		return "", err
	}
	if err := w.recordOnce(ctx, from, journal.KindSessionStart, from.Session, start); err != nil {
		return "", err
	}
	brief, err := w.brief(ctx)
	if err != nil {
		return "", err
	}
	return brief + w.injection(ctx, from), nil
}

// End journals the end of a session and, in a cycle, writes the handoff.
func (w *Worktree) End(ctx context.Context, from Caller) error {
	if err := w.recordOnce(ctx, from, journal.KindSessionEnd, from.Session, journal.Session{Hook: from.hook()}); err != nil {
		return err
	}
	return w.machine().WriteHandoff(ctx)
}
