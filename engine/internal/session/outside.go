package session

import (
	"context"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// NoteOutside adds to the outside content that a session has read, for what it reads without a call of its own.
func (s *Sessions) NoteOutside(ctx context.Context, from Caller, sources []string) error {
	if len(sources) == 0 || from.Session == "" {
		return nil
	}
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		return update(ctx, tx, from, func(summary *Summary) error {
			summary.Untrusted = withLatest(summary.Untrusted, sources, maxUntrusted)
			return nil
		})
	})
}
