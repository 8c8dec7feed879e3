package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

type (
	// Move is a worker's request for one step of the cycle.
	Move = cycle.Move
	// Outcome is what came of a [Move].
	Outcome = cycle.Outcome
	// Status is where the cycle stands, and what to do next.
	Status = cycle.Status
	// Handoff is all that a new worker needs in order to carry on.
	Handoff = cycle.Handoff
	// Step is one entry of the cycle's log.
	Step = cycle.Entry
	// Recovery is what [Worktree.Recover] found and did.
	Recovery = cycle.Recovery
)

// ErrDamaged is wrapped by every error that says the journal was edited, cut short or lost.
var ErrDamaged = cycle.ErrDamaged

// MaxNote is the size, in bytes, of the longest note that a move may carry.
const MaxNote = cycle.MaxNote

// Move takes one step of the cycle, if the transition policies allow it.
// A refusal is an outcome, not an error, and is recorded like any step.
func (w *Worktree) Move(ctx context.Context, move Move) (Outcome, error) {
	outcome, err := w.rooms().cycle.Move(ctx, move)
	if err != nil || !outcome.Taken() {
		return outcome, err
	}
	// A short cycle capitalises as it closes. The step stands either way, and "uah memory propose" can try again.
	if state, err := w.rooms().cycle.State(ctx); err == nil && (state.Name == cycle.Capitalise || move.Action == journal.ActionClose) {
		outcome.Proposed, _ = w.proposeMemory(ctx)
	}
	return outcome, nil
}

// Status says where the cycle stands, and changes nothing. The worker, who may
// be "", is named in the next command when nobody has the lock.
func (w *Worktree) Status(ctx context.Context, worker string) (Status, error) {
	return w.rooms().cycle.Status(ctx, worker)
}

// Handoff gathers the goal, the decisions, what failed, the changed files and the next step.
func (w *Worktree) Handoff(ctx context.Context) (Handoff, error) { return w.rooms().cycle.Handoff(ctx) }

// Steps lists the steps of the latest cycle, taken or refused, or with all those of every cycle.
func (w *Worktree) Steps(ctx context.Context, all bool) ([]Step, error) {
	return w.rooms().cycle.Log(ctx, all)
}

// Recover acknowledges a damaged history, so that work can go on. It erases and rebuilds
// nothing. The caller must make sure that a person wants it.
func (w *Worktree) Recover(ctx context.Context, by, reason string) (Recovery, error) {
	return w.rooms().cycle.Recover(ctx, by, reason)
}

// VerifyCycle fails with [ErrDamaged] if the journal has lost a step of the cycle. A chain
// that was cut short verifies by itself, so this compares it with the head noted outside the worktree.
func (w *Worktree) VerifyCycle(ctx context.Context) error {
	_, err := w.rooms().cycle.State(ctx)
	return err
}
