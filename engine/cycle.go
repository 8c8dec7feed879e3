package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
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
	outcome, err := w.machine().Move(ctx, move)
	if err != nil || !outcome.Taken() {
		return outcome, err
	}
	// A short cycle capitalises as it closes. The step stands either way, and "uah memory propose" can try again.
	if state, err := w.machine().State(ctx); err == nil && (state.Name == cycle.Capitalise || move.Action == journal.ActionClose) {
		outcome.Proposed, _ = w.proposeMemory(ctx)
	}
	return outcome, nil
}

// Status says where the cycle stands, and changes nothing. The worker, who may
// be "", is named in the next command when nobody has the lock.
func (w *Worktree) Status(ctx context.Context, worker string) (Status, error) {
	return w.machine().Status(ctx, worker)
}

// Handoff gathers the goal, the decisions, what failed, the changed files and the next step.
func (w *Worktree) Handoff(ctx context.Context) (Handoff, error) { return w.machine().Handoff(ctx) }

// Steps lists the steps of the latest cycle, taken or refused, or with all those of every cycle.
func (w *Worktree) Steps(ctx context.Context, all bool) ([]Step, error) {
	return w.machine().Log(ctx, all)
}

// Recover acknowledges a damaged history, so that work can go on. It erases and rebuilds
// nothing. The caller must make sure that a person wants it.
func (w *Worktree) Recover(ctx context.Context, by, reason string) (Recovery, error) {
	return w.machine().Recover(ctx, by, reason)
}

// VerifyCycle fails with [ErrDamaged] if the journal has lost a step of the cycle. A chain
// that was cut short verifies by itself, so this compares it with the head noted outside the worktree.
func (w *Worktree) VerifyCycle(ctx context.Context) error {
	_, err := w.machine().State(ctx)
	return err
}

// RulesInForce returns the rules that a live cycle froze, or else those of [Worktree.Rules].
func (w *Worktree) RulesInForce(ctx context.Context) (*Rules, error) {
	state, err := w.machine().State(ctx)
	if err != nil {
		return nil, err
	}
	return w.rulesOf(ctx, state)
}

func (w *Worktree) rulesOf(ctx context.Context, state *cycle.State) (*Rules, error) {
	if !state.Live() {
		return w.Rules()
	}
	rules, err := w.machine().FrozenRules(ctx, state)
	return (*Rules)(rules), err
}

func (w *Worktree) machine() *cycle.Machine {
	w.cycleOnce.Do(func() { w.cycle = w.newMachine() })
	return w.cycle
}

func (w *Worktree) newMachine() *cycle.Machine {
	m := &cycle.Machine{Repo: w.Repo, Dir: w.statePath(), Now: time.Now, Host: cycle.Host{
		HasJournal: w.HasJournal, Journal: w.Journal, Close: w.Close, Check: w.checkForCycle,
		Rules: func() (*cycle.Rules, error) {
			rules, err := w.Rules()
			return (*cycle.Rules)(rules), err
		},
	}}
	if dir, err := UserStateDir(); err == nil {
		m.UserDir = filepath.Join(dir, "worktrees", fmt.Sprintf("%.12x", sha256.Sum256([]byte(w.Repo.Root))))
	}
	return m
}

func (w *Worktree) checkForCycle(ctx context.Context, frozen *cycle.Rules, options gates.Options, stamp journal.Stamp) (*gates.Result, int64, error) {
	rules := gates.Rules{Profile: frozen.Profile, Policies: frozen.Policies, Files: &watchedFiles{root: w.Repo.Root}}
	result, err := gates.Check(ctx, w.Repo, rules, options)
	if err != nil {
		return nil, 0, err
	}
	seq, err := w.recordProof(ctx, rules, result, stamp)
	return result, seq, err
}
