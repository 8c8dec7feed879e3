package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

type (
	// PruneOptions say what [Worktree.Prune] takes. The zero value takes nothing.
	PruneOptions = cycle.PruneOptions
	// Pruning is what was archived, or would be.
	Pruning = cycle.Pruning
)

// HasJournal reports whether anything was ever recorded here.
func (w *Worktree) HasJournal() bool { return w.rooms().home.HasJournal() }

// Journal returns the worktree's journal, which it creates on first use. The worktree closes it.
func (w *Worktree) Journal(ctx context.Context) (*journal.Journal, error) {
	return w.rooms().home.Journal(ctx)
}

// Follow passes each event that the search picks to found, now and as it is
// written, until ctx ends. It waits for a journal, and goes on into a new one.
func (w *Worktree) Follow(ctx context.Context, search journal.Search, found func(journal.Event) error) error {
	return w.rooms().home.Follow(ctx, search, found)
}

// Prune moves the payloads of old calls and proofs to an archive. It spares a
// cycle that is not yet archived, since its bundle needs them all.
func (w *Worktree) Prune(ctx context.Context, options PruneOptions) (Pruning, error) {
	pruning, err := w.rooms().cycle.Prune(ctx, options)
	if err == nil && options.Apply {
		err = w.rooms().sessions.Forget(ctx, options.Before)
	}
	return pruning, err
}
