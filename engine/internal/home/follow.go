package home

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

const followEvery = 100 * time.Millisecond

// Follow passes each event that the search picks to found, now and as it is
// written, until ctx ends. It waits for a journal, and goes on into a new one.
func (h *Home) Follow(ctx context.Context, search journal.Search, found func(journal.Event) error) error {
	var (
		followed *journal.Journal
		after    int64
	)
	for tick := time.Tick(followEvery); ; search.Last = 0 {
		if h.HasJournal() {
			j, err := h.Journal(ctx)
			if j != followed {
				followed, after = j, 0
			}
			if err == nil {
				after, err = j.Search(ctx, search, after, found)
			}
			if err != nil && ctx.Err() == nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-tick:
		}
	}
}
