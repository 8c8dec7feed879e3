package cycle

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	proofs "github.com/universal-agent-harness/uah/engine/internal/proof"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// maxWhy is how much of a gate's reasons a step repeats. The proof's own event holds them all.
const maxWhy = 400

// measure runs every gate, unless this tree has passed them in this cycle already.
// It records the proof as a step of its own, so that it outlives a crash.
func (t *turn) measure(ctx context.Context) error {
	if t.check != nil {
		return errors.New("the transition policies keep asking for the gates")
	}
	// The lock is taken first, so that nobody else runs the gates in the same files.
	if !named(t.Worker)(t.lock.Holder) {
		step := t.step()
		step.Action, step.To, step.Holder, step.Note, step.File = journal.ActionResume, step.From, t.Worker, "", ""
		return t.commit(ctx, step, nil)
	}
	proof, result, err := t.runGates(ctx, slices.Sorted(maps.Keys(t.rules.Profile.Gates)), true)
	if err != nil {
		return err
	}
	if err = t.recordRun(ctx, journal.ActionMeasure, proof); err == nil {
		t.check, t.outcome.Check = result, result
	}
	return err
}

// recordRun appends a run of the gates. Steps taken meanwhile do not void it, unless they changed the rules or the lock.
func (t *turn) recordRun(ctx context.Context, action journal.Action, proof *journal.Proof) error {
	for range maxAttempts {
		current, err := t.State(ctx)
		if err != nil {
			return err
		}
		if current.ID != t.state.ID || current.Frozen != t.state.Frozen || !named(t.Worker)(current.Holder) {
			break
		}
		t.state = current
		step := t.inPlace(action)
		step.Proof = proof
		if err := t.commit(ctx, step, nil); !errors.Is(err, errRaced) {
			return err
		}
	}
	return errRaced
}

func (t *turn) runGates(ctx context.Context, names []string, all bool) (*journal.Proof, *gates.Result, error) {
	if len(names) == 0 && !all {
		skipped := gates.Skipped.String()
		return &journal.Proof{Verdict: skipped, Trees: []string{t.survey.Tree}, Tests: journal.Tests{Verdict: skipped}}, nil, nil
	}
	options := gates.Options{Progress: t.Progress}
	if all {
		options.Since = t.survey.Base
	} else {
		options.Names = names
	}
	result, event, err := proofs.Earlier(ctx, t.journal.Reader, t.state.ID, t.rules, t.survey.Tree)
	if err == nil && result == nil {
		defer t.keepBeating(ctx)()
		result, event, err = t.runCheck(ctx, t.rules, options, t.inPlace(t.Action).Stamp)
	}
	if err != nil {
		return nil, nil, err
	}
	proof := &journal.Proof{Event: event, Verdict: result.Verdict.String(), Trees: []string{result.Tree}, Tests: countTests(result)}
	if result.TreeAfter != "" {
		proof.Trees = append(proof.Trees, result.TreeAfter)
	}
	for _, gate := range result.Gates {
		if all && checks.Of(gate.Plugin).Unasked && !slices.Contains(names, gate.Name) {
			names = append(names, gate.Name)
		}
	}
	for _, name := range names {
		verdict, _ := result.Of(name)
		proof.Gates = append(proof.Gates, journal.GateProof{Name: name, Verdict: verdict.String(), Why: why(result, name)})
	}
	return proof, result, nil
}

func testGates(profile cue.Profile) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(profile.Gates)), func(name string) bool { return !checks.Of(profile.Gates[name].Plugin).RunsTests })
}

func countTests(result *gates.Result) journal.Tests {
	var tests journal.Tests
	worst := gates.Skipped
	for _, gate := range result.Gates {
		if checks.Of(gate.Plugin).RunsTests {
			worst = min(worst, gate.Verdict)
			tests.Skipped += int(gate.Metrics["skipped"])
			tests.Total += int(gate.Metrics["passed"] + gate.Metrics["failed"] + gate.Metrics["skipped"])
		}
	}
	tests.Verdict = worst.String()
	return tests
}

func why(result *gates.Result, name string) string {
	var reasons []string
	for _, gate := range result.Gates {
		if cmp.Or(gate.Of, gate.Name) == name && gate.Verdict != gates.Pass {
			reasons = append(reasons, gate.Reasons...)
		}
	}
	text := strings.Join(reasons, "; ")
	if len(text) > maxWhy {
		return strings.ToValidUTF8(text[:maxWhy], "") + "…"
	}
	return text
}
