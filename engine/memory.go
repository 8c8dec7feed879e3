package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/memory"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// What the worktree's memory takes and gives.
type (
	// Memory is the decisions, errors and patterns that the journal keeps.
	Memory = memory.Store
	// MemoryEntry is one of them.
	MemoryEntry = memory.Entry
	// MemoryFilter picks entries.
	MemoryFilter = memory.Filter
	// HoldsSecret is the error for an entry that was turned away because of a secret in it.
	HoldsSecret = memory.HoldsSecret
)

// Memory opens the worktree's memory for a worker, who is "" for a person.
func (w *Worktree) Memory(ctx context.Context, worker string) (*Memory, error) {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return nil, err
	}
	rules, err := w.RulesInForce(ctx)
	if err != nil {
		return nil, err
	}
	commit, err := w.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return nil, err
	}
	return memory.New(j, memory.Setting{
		Root: w.Repo.Root, Validated: w.rooms().home.Path(paths.Memory), Worker: worker, Commit: commit, Rules: rules.Profile.Memory, Approvals: approvals,
	}), nil
}

// proposeMemory returns a line for each new candidate.
func (w *Worktree) proposeMemory(ctx context.Context) (lines []string, err error) {
	store, err := w.Memory(ctx, "")
	if err != nil {
		return nil, err
	}
	proposed, err := store.Propose(ctx)
	for _, entry := range proposed {
		lines = append(lines, entry.ID+" "+entry.Title)
	}
	return lines, err
}
