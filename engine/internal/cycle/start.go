package cycle

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// begin freezes the rules, and takes over what a failed cycle on the same goal leaves.
func (t *turn) begin(ctx context.Context, step *journal.Step) (err error) {
	goal := t.rules.Goal
	step.Cycle, step.From, step.Follows = goal.ID+"-"+strings.ToLower(rand.Text()[:6]), Init, ""
	if t.survey, err = t.look(ctx, t.rules.Profile, nil); err != nil {
		return err
	}
	if err := t.freeze(ctx, t.rules, step); err != nil {
		return err
	}
	step.Origin = &journal.Origin{Goal: goal.ID, Commit: t.survey.Commit, Branch: home.Redact(t.Repo.Branch())}
	if err := t.inherit(ctx, step); err != nil {
		return err
	}
	t.place(t.survey, t.rules, &State{Origin: *step.Origin, Frozen: *step.Frozen})
	if stray := t.survey.outOfScope; len(stray) > 0 {
		t.warn("out-of-scope", fmt.Sprintf("Already changed, and outside the goal's scope: %s. That will stop closure: "+
			"stash it, or abort, commit it and start again.", strings.Join(listed(stray[:min(len(stray), 5)]), ", ")))
	}
	return nil
}

// freeze hashes the frozen files, and keeps the uncommitted work so that they can be put back.
func (t *turn) freeze(ctx context.Context, toFreeze *rules.Rules, step *journal.Step) (err error) {
	if t.survey.files, err = t.takeInventory(ctx, toFreeze, t.survey.seen()); err != nil {
		return err
	}
	if step.Frozen, t.frozen, err = rules.Freeze(toFreeze, t.survey.files); err != nil {
		return err
	}
	step.Work, err = t.checkpoint(ctx)
	return err
}

func (t *turn) inherit(ctx context.Context, step *journal.Step) (err error) {
	origin, previous := step.Origin, noCycle
	if t.journal != nil {
		if previous, err = readCycle(ctx, t.journal.Reader, func(o journal.Origin) bool { return o.Goal == origin.Goal }); err != nil {
			return err
		}
	}
	if noted := t.readAnchor(); previous.Name == None && noted.Origin.Goal == origin.Goal {
		previous = &State{ID: noted.Cycle, Name: noted.State, Corrections: noted.Origin.Corrections, Producers: noted.Origin.Producers}
	}
	if previous.Name != Failed {
		return nil
	}
	origin.Previous, origin.Corrections, origin.Producers = previous.ID, previous.Corrections, previous.Producers
	failure := slices.IndexFunc(previous.steps, func(e entry) bool { return e.To == Failed })
	if failure < 0 || previous.steps[failure].Work == nil || previous.steps[failure].Work.Commit != origin.Commit {
		return nil
	}
	// The same work goes on, so it is still measured from where it began.
	origin.Commit, step.Proof = previous.Origin.Commit, previous.baseline
	if was := previous.Frozen; was.Goal == step.Frozen.Goal && was.Profile == step.Frozen.Profile && was.Policies == step.Frozen.Policies {
		step.Frozen, step.Work = &was, &previous.frozenAt
	}
	return nil
}

// countTests runs the tests of the start. That comes after the lock is won, so a crash can
// interrupt it; it is then made up for as long as no file has changed.
func (t *turn) countTests(ctx context.Context) error {
	if t.state.baseline != nil || t.state.Holder == "" {
		return nil
	}
	if err := t.surveyWork(ctx); err != nil || t.survey.Tree != t.state.steps[0].Work.Tree {
		return err
	}
	proof, _, err := t.runGates(ctx, testGates(t.rules.Profile), false)
	if err != nil {
		return err
	}
	if proof.Tests.Verdict == "error" {
		t.warn("tests-uncounted", "The tests could not be counted, so closure will read their sources to see that none was lost.")
	}
	if err := t.recordRun(ctx, journal.ActionBaseline, proof); !errors.Is(err, errRaced) {
		return err
	}
	return nil
}
