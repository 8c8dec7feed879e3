// Package proof runs the gates, records their results, weighs claims against them, and signs the evidence.
package proof

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Checker measures one worktree.
type Checker struct {
	Home  *home.Home
	Rules *rules.Loader
	// Cycle is the one that is under way, if one is, and Frozen names its rules.
	Cycle  string
	Frozen *journal.Frozen
	// Origin is set where another worktree's session has been at work. Its stop needs the proofs from here.
	Origin *Checker
	// Since is the commit where the work of a cycle or a session began, if one is under way.
	Since string
	// Found is set if that work is not to be blamed for what failed before it.
	Found *Found
}

// CheckOptions say how to check a worktree.
type CheckOptions struct {
	gates.Options
	// Goal names a goal file, absolute or from the root, whose scope and frozen files the change must respect.
	Goal string
	// Floor names an organisation's profile, absolute or from the root, which the rules may not loosen.
	Floor string
	// Record puts the result in the journal even where there is no goal and no journal yet.
	Record bool
}

// Proof is a check's result, and its place in the journal.
type Proof struct {
	*gates.Result
	// Seq is 0 for a result that was not recorded.
	Seq int64 `json:"-"`

	goal *cue.Goal
}

// Check runs the gates. With a base, the rules are the base's, so that a change
// cannot weaken its own gates; in a cycle, they are those that it froze.
// Where there is a goal or a journal, the result is recorded as a proof.
func (c Checker) Check(ctx context.Context, options CheckOptions) (*Proof, error) {
	ruling := c.ruling(options)
	gateRules, err := ruling.gateRules(ctx, options)
	if err != nil {
		return nil, err
	}
	stamp, local := journal.Stamp{Cycle: c.cycleOf(options)}, options.plain()
	if local {
		options.Since = c.since(ctx)
		gateRules.AcceptedTests = c.acceptedTests(ctx, options.Since)
	}
	gateRules = c.confined(gateRules, ruling.goalOf(ctx, gateRules, options), journal.Stamp{})
	result, err := gates.Check(ctx, c.Home.Repo, gateRules, options.Options)
	if err != nil {
		return nil, err
	}
	if local && c.Found != nil && result.Verdict < gates.Pass && !options.Signing {
		result.Notes = append(result.Notes, c.compareWithFound(ctx, gateRules, options.Options, result)...)
	}
	proof := &Proof{Result: result, goal: gateRules.Goal}
	if c.Origin != nil {
		if _, err := c.Origin.recordProof(ctx, gateRules, result, journal.Stamp{}); err != nil {
			return nil, fmt.Errorf("the verdict was %s, but it could not be recorded in %s: %w", result.Verdict, c.Origin.Home.Repo.Root, err)
		}
	}
	if _, err := c.Rules.GoalFile(); errors.Is(err, rules.ErrNoGoal) && !c.Home.HasJournal() && !options.Record {
		return proof, nil
	}
	if proof.Seq, err = c.recordProof(ctx, gateRules, result, stamp); err != nil {
		return nil, fmt.Errorf("the verdict was %s, but it could not be recorded: %w", result.Verdict, err)
	}
	return proof, nil
}

// Measure runs the gates for a step of the cycle, and returns the result with its place in the journal.
func (c Checker) Measure(ctx context.Context, frozen *rules.Rules, options gates.Options, stamp journal.Stamp) (*gates.Result, int64, error) {
	gateRules := c.Rules.AsGateRules(frozen)
	gateRules.AcceptedTests = c.acceptedTests(ctx, options.Since)
	result, err := gates.Check(ctx, c.Home.Repo, c.confined(gateRules, frozen.Goal, stamp), options)
	if err != nil {
		return nil, 0, err
	}
	seq, err := c.recordProof(ctx, gateRules, result, stamp)
	return result, seq, err
}

// TryGate runs a gate that is not in the profile, under the worktree's policies. Nothing is recorded.
func (c Checker) TryGate(ctx context.Context, name string, gate cue.Gate) (*gates.Result, error) {
	rules, err := c.gateRules(ctx, CheckOptions{})
	if err != nil {
		return nil, err
	}
	rules.Profile.Gates = map[string]cue.Gate{name: gate}
	return gates.Check(ctx, c.Home.Repo, c.confined(rules, nil, journal.Stamp{}), gates.Options{})
}

// AcceptSecrets writes each secrets gate's baseline afresh, and returns the files' paths from the root.
func (c Checker) AcceptSecrets(ctx context.Context, inHistory bool) ([]string, error) {
	rules, err := c.gateRules(ctx, CheckOptions{})
	if err != nil {
		return nil, err
	}
	if inHistory {
		return gates.WriteHistoryBaselines(ctx, c.Home.Repo, rules, own.Key{})
	}
	return gates.WriteBaselines(ctx, c.Home.Repo, rules)
}

func (c Checker) gateRules(ctx context.Context, options CheckOptions) (gates.Rules, error) {
	if c.Frozen != nil && options.Base == "" && options.Goal == "" {
		frozen, err := c.Rules.Frozen(ctx, *c.Frozen)
		if err != nil {
			return gates.Rules{}, err
		}
		return c.Rules.AsGateRules(frozen), nil
	}
	source := rules.Source{Base: options.Base, AcceptRules: options.AcceptRules, Goal: options.Goal, Floor: options.Floor}
	gateRules, err := c.Rules.ForGates(ctx, source)
	if options.Base == "" {
		gateRules.Earlier = c.earlierProofs(ctx) // in CI, a journal could come with the change
	}
	return gateRules, err
}

// earlierProofs offers the journal's latest checks.
func (c Checker) earlierProofs(ctx context.Context) func(func(*gates.Result, time.Time)) error {
	const latest = 50
	return func(visit func(*gates.Result, time.Time)) error {
		if !c.Home.HasJournal() {
			return nil
		}
		j, err := c.Home.Journal(ctx)
		if err != nil {
			return err
		}
		for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Newest: true, Limit: latest}) {
			var proof struct {
				Time   time.Time
				Result gates.Result
			}
			if err != nil {
				return err
			}
			if e.Decode(&proof) == nil { // a pruned one proves nothing
				visit(&proof.Result, proof.Time)
			}
		}
		return nil
	}
}

// recordProof appends a result to the journal, with the rules that it was reached under.
func (c Checker) recordProof(ctx context.Context, rules gates.Rules, result *gates.Result, stamp journal.Stamp) (seq int64, err error) {
	profile, err := json.Marshal(rules.Profile)
	if err != nil {
		return 0, err
	}
	proof := journal.Check{Stamp: stamp, Profile: home.Digest(profile), Policies: rules.Policies.Digest()}
	proof.Time, proof.Ran = time.Now().UTC(), map[string]journal.Interval{}
	for _, gate := range result.Gates {
		if began := gate.Began.UTC(); !began.IsZero() {
			proof.Ran[gate.Name] = journal.Interval{Start: began, End: began.Add(gate.Took)}
		}
		if gate.Decision != nil {
			proof.Decided = append(proof.Decided, *gate.Decision)
		}
	}
	if result.Decision != nil {
		proof.Decided = append(proof.Decided, *result.Decision)
	}
	if proof.Result, err = json.Marshal(result); err != nil {
		return 0, err
	}
	err = c.Home.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		if err := errors.Join(tx.KeepRules(ctx, proof.Profile, profile), tx.KeepRules(ctx, proof.Policies, rules.Policies.Bytes())); err != nil {
			return err
		}
		event, err := tx.Append(ctx, journal.KindProof, result.Tree, proof)
		seq = event.Seq
		return err
	})
	return seq, err
}
