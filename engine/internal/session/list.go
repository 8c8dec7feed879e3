package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
)

// resumable is how long a session is remembered after its last event, whatever is pruned.
const resumable = 30 * 24 * time.Hour

// List returns the summary of every session, the latest first.
func List(ctx context.Context, r journal.Reader) ([]Summary, error) {
	stored, err := r.Folds(ctx, summaryFolds, own.Key{})
	if err != nil {
		return nil, err
	}
	var summaries []Summary
	for name, encoded := range stored {
		summary := Summary{stored: name}
		if err := json.Unmarshal(encoded, &summary); err != nil {
			return nil, fmt.Errorf("read the summary of a session: %w", err)
		}
		summaries = append(summaries, summary)
	}
	slices.SortFunc(summaries, func(a, b Summary) int { return b.Last.Compare(a.Last) })
	return summaries, nil
}

// Forget drops what is kept of the sessions whose last event came before a time. It spares
// those that may yet be resumed, because their stop must still know how they began.
func (s *Sessions) Forget(ctx context.Context, before time.Time) error {
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		summaries, err := List(ctx, tx.Reader)
		if err != nil {
			return err
		}
		for _, summary := range summaries {
			if !summary.Last.Before(before) || time.Since(summary.Last) < resumable {
				continue
			}
			for _, prefix := range []string{summaryFolds, fileFolds, startFolds, worktreeFolds} {
				if err := tx.DropFolds(ctx, prefix+summary.stored, own.Key{}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
