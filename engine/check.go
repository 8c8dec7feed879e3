package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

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
func (w *Worktree) Check(ctx context.Context, options CheckOptions) (*Proof, error) {
	rules, err := w.gateRules(ctx, options)
	if err != nil {
		return nil, err
	}
	result, err := gates.Check(ctx, w.Repo, rules, options.Options)
	if err != nil {
		return nil, err
	}
	proof := &Proof{Result: result, goal: rules.Goal}
	if _, err := w.GoalFile(); errors.Is(err, ErrNoGoal) && !w.HasJournal() && !options.Record {
		return proof, nil
	}
	if proof.Seq, err = w.recordProof(ctx, rules, result, journal.Stamp{}); err != nil {
		return nil, fmt.Errorf("the verdict was %s, but it could not be recorded: %w", result.Verdict, err)
	}
	return proof, nil
}

func (w *Worktree) gateRules(ctx context.Context, options CheckOptions) (gates.Rules, error) {
	own := &watchedFiles{root: w.Repo.Root}
	rules := gates.Rules{Files: own, GoalFile: options.Goal}
	var fromBase bool
	// A damaged history stops the cycle, but not the gates.
	if state, err := w.machine().State(ctx); err == nil && state.Live() && options.Base == "" && options.Goal == "" {
		frozen, err := w.rulesOf(ctx, state)
		if err == nil {
			rules.Profile, rules.Policies = frozen.Profile, frozen.Policies
		}
		return rules, err
	}
	if options.Base != "" {
		commit, err := w.Repo.Resolve(ctx, options.Base)
		if err != nil {
			return rules, err
		}
		base := w.Repo.FS(ctx, commit)
		if _, err = fs.Stat(base, cue.Dir); errors.Is(err, fs.ErrNotExist) {
			rules.First = true
		} else if !options.AcceptRules {
			rules.Files, fromBase = baseFiles{base, own}, true
		}
	}
	for _, pulled := range w.refreshPolicies(ctx, rules.Files, options.Floor) {
		if pulled.Reason != "" {
			rules.Notes = append(rules.Notes, pulled.String())
		}
	}
	governed, err := w.govern(rules.Files, options.Floor)
	if err == nil {
		rules.Profile, rules.Policies, rules.Notes = governed.Profile, governed.Policies, append(rules.Notes, governed.waived...)
	}
	if err != nil && fromBase {
		return rules, fmt.Errorf("in the rules of %s (a change that mends them needs --accept-rules):\n%w", options.Base, err)
	}
	if err == nil && options.Goal != "" {
		rules.Goal, err = cue.LoadGoal(own, filepath.ToSlash(options.Goal), rules.Profile)
	}
	if err != nil {
		return rules, err
	}
	goal := rules.Goal
	if options.Base == "" {
		rules.Earlier = w.earlierProofs(ctx) // in CI, a journal could come with the change
		if file, _ := w.GoalFile(); goal == nil && file != "" {
			if goal, err = cue.LoadGoal(own, file, rules.Profile); err != nil {
				rules.Notes = append(rules.Notes, "The goal cannot be read, so its forbidden phrases were not looked for: uah goal check")
			}
		}
	}
	return rules, forbidPhrases(&rules.Profile, goal)
}

// baseFiles is a commit's files, and those outside the repository, such as a
// company's profile on the runner, which are as far from a change's reach.
type baseFiles struct{ commit, disk fs.FS }

func (b baseFiles) Open(name string) (fs.File, error) {
	if fs.ValidPath(name) && !filepath.IsAbs(name) {
		return b.commit.Open(name)
	}
	return b.disk.Open(name)
}

// recordProof appends a result to the journal, with the rules that it was reached under.
func (w *Worktree) recordProof(ctx context.Context, rules gates.Rules, result *gates.Result, stamp journal.Stamp) (seq int64, err error) {
	profile, err := json.Marshal(rules.Profile)
	if err != nil {
		return 0, err
	}
	proof := journal.Check{Stamp: stamp, Profile: hexDigest(string(profile)), Policies: rules.Policies.Digest()}
	proof.Time, proof.Ran = time.Now().UTC(), map[string]journal.Interval{}
	for _, gate := range result.Gates {
		if began := gate.Began.UTC(); !began.IsZero() {
			proof.Ran[gate.Name] = journal.Interval{Start: began, End: began.Add(gate.Took)}
		}
		if gate.Decision != nil {
			proof.Decided = append(proof.Decided, *gate.Decision)
		}
	}
	if proof.Result, err = json.Marshal(result); err != nil {
		return 0, err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return 0, err
	}
	err = j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		if err := errors.Join(tx.KeepRules(ctx, proof.Profile, profile), tx.KeepRules(ctx, proof.Policies, rules.Policies.Bytes())); err != nil {
			return err
		}
		event, err := tx.Append(ctx, journal.KindProof, result.Tree, proof)
		seq = event.Seq
		return err
	})
	return seq, err
}
