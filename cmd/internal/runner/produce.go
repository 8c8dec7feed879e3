package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/policies"
)

// maxMends is how often a producer is sent back over one step's objections. Red gates are bounded by the goal instead.
const maxMends = 2

// goalFiles never count as a change.
const goalFiles = ".uah/goal.*"

// strays are the warnings that would stop closure, and that the producer can best mend at once.
var strays = []string{"out-of-scope", "frozen-file", "goal-changed"}

// start keeps a person's unfinished files out of the cycle, where a worker would be told to undo them.
func (r *run) start(ctx context.Context) error {
	rules, err := r.worktree.Rules()
	if err != nil {
		return err
	}
	if rules.Goal != nil {
		changes, err := r.uncommitted(ctx, rules)
		if err != nil {
			return err
		}
		for _, change := range changes {
			if scope := rules.Goal.Scope; !scope.Include.Match(change.Path) || scope.Exclude.Match(change.Path) {
				return fmt.Errorf("%s is not committed, and lies outside the goal's scope\nnext: commit or stash it", change.Path)
			}
		}
	}
	return r.must(ctx, r.producers[0], engine.Move{Action: journal.ActionStart})
}

func (r *run) uncommitted(ctx context.Context, rules *engine.Rules) ([]tree.Change, error) {
	head, err := r.worktree.Repo.Head(ctx)
	if err != nil {
		return nil, err
	}
	snapshot, err := r.worktree.Repo.Snapshot(ctx, append(gates.Reports(rules.Profile), goalFiles)...)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	return snapshot.Changes(ctx, head)
}

// produce has the producer do the present state's work.
func (r *run) produce(ctx context.Context, before engine.Status) error {
	w := r.producers[0]
	prompt, err := r.prompt(ctx, w, "")
	if err != nil {
		return err
	}
	earlier := len(r.result.RefusedCalls)
	answer, t, err := r.turn(ctx, w, before, prompt, nil)
	if err != nil {
		return err
	}
	after, err := r.worktree.Status(ctx, w.name)
	switch {
	case err != nil:
		return err
	case reviews(after) > reviews(before):
		return stop{journal.ActionBlock, "a review was recorded while " + w.name + " was at work, so it cannot be trusted"}
	case t.Ending != done:
		return r.handOver(ctx, t)
	}
	if after.State != before.State || after.Worker != w.name {
		r.objections, r.granted = nil, nil
		return nil // it took steps of its own, which the engine judged
	}
	if r.granted, err = r.awaitGrants(ctx, after, t, r.result.RefusedCalls[earlier:]); err != nil || len(r.granted) > 0 {
		return err // the step is given again
	}
	r.objections = nil
	if has(after.Warnings, strays...) {
		return r.sendBack(slices.DeleteFunc(after.Warnings, func(w policies.Reason) bool { return !slices.Contains(strays, w.Rule) }))
	}
	if after.State == "capitalise" {
		return nil
	}
	note := cmp.Or(strings.TrimSpace(clip(answer, engine.MaxNote/2)), w.name+" left no note.")
	if after.State == "correction" {
		r.mended = note
	}
	return r.advance(ctx, note)
}

func reviews(status engine.Status) (n int) {
	for _, proof := range status.Proofs {
		if proof.Kind == "review" {
			n++
		}
	}
	return n
}

// handOver pauses, which checkpoints the work and writes the handoff. The fallback then resumes.
func (r *run) handOver(ctx context.Context, t journal.Turn) error {
	pause := stop{journal.ActionPause, stopped(t)}
	if len(r.producers) == 1 {
		return pause
	}
	r.producers = r.producers[1:]
	return r.halt(ctx, pause)
}

func stopped(t journal.Turn) string {
	return fmt.Sprintf("%s stopped (%s): %s", t.Worker, t.Ending, t.Detail)
}

func (r *run) sendBack(objections []policies.Reason) error {
	if r.mends++; r.mends > maxMends {
		return stop{journal.ActionBlock, clip(messages(objections), maxDetail*4)}
	}
	r.objections = objections
	return nil
}

func (r *run) advance(ctx context.Context, note string) error {
	outcome, err := r.move(ctx, r.producers[0], engine.Move{Action: journal.ActionAdvance, Note: note})
	if outcome.From == "implement" {
		r.mended = ""
	}
	return r.follow(outcome, err)
}

// follow acts on the engine's answer to a producer's step.
func (r *run) follow(outcome engine.Outcome, err error) error {
	switch {
	case err != nil:
		return err
	case has(outcome.Decision.Deny, "lock-held", "lock-lost", "session-name", "state"):
		return refusal(outcome.Decision.Deny)
	case !outcome.Taken():
		return r.sendBack(outcome.Decision.Deny)
	}
	if r.mends = 0; outcome.Check != nil {
		var report strings.Builder
		if r.redGates = ""; has(outcome.Setbacks, "gates-red") && outcome.Check.Write(&report, "markdown") == nil {
			r.redGates = report.String()
		}
	}
	return nil
}

// close commits the work if nothing else stands in the way, since a client's sandbox may not be able to.
func (r *run) close(ctx context.Context, status engine.Status) error {
	closing := status.State == "closed"
	missing := slices.DeleteFunc(slices.Clone(status.Next.Missing), func(m policies.Reason) bool {
		return closing || m.Rule == "uncommitted" || m.Rule == "gates"
	})
	switch {
	case has(missing, "review-stale") && !has(missing, strays...):
		return r.advance(ctx, "")
	case len(missing) > 0:
		return r.sendBack(missing)
	case has(status.Next.Missing, "uncommitted"):
		if err := r.commit(ctx, status); err != nil {
			return r.sendBack([]policies.Reason{{Rule: "uncommitted", Message: err.Error()}})
		}
	}
	return r.follow(r.move(ctx, r.producers[0], engine.Move{Action: journal.ActionClose}))
}

// commit runs git as the user would, with the repository's own hooks.
func (r *run) commit(ctx context.Context, status engine.Status) error {
	for _, args := range [][]string{
		{"add", "-A", "--", ":/", ":/!" + goalFiles},
		{"commit", "-q", "-m", status.Goal.ID, "-m", status.Goal.Outcome},
	} {
		if out, err := git.AsUser(ctx, r.worktree.Repo.Root, args...).CombinedOutput(); err != nil {
			return fmt.Errorf("git %s failed: %s", args[0], cmp.Or(lastLines(string(out)), err.Error()))
		}
	}
	return nil
}
