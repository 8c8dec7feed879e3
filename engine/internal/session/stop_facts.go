package session

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
)

// maxStrays bounds the paths that are stored with one event.
const maxStrays = 500

// stopFacts is the input of package uah.stop.
type stopFacts struct {
	Goal    string `json:"goal"`
	Runtime string `json:"runtime"`
	// Mode is the profile's: "enforce" or "observe".
	Mode    string `json:"mode"`
	Tree    string `json:"tree"`
	Changed int    `json:"changed"`
	// Frozen and OutOfScope list the changed files that the goal does not let change.
	Frozen     []string `json:"frozen"`
	OutOfScope []string `json:"out_of_scope"`
	// Gates holds each of the profile's gates: its latest verdict on this tree, or "stale".
	Gates map[string]string `json:"gates"`
}

func (s *Sessions) stopFacts(ctx context.Context, from Caller, rules *rules.Rules) (stopFacts, error) {
	facts := stopFacts{Goal: rules.Goal.ID, Runtime: from.Runtime, Mode: rules.Profile.Permissions.Mode, Frozen: []string{}, OutOfScope: []string{}}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return facts, err
	}
	// A session starts again when it is resumed or compacted. Its first start counts.
	var start journal.Session
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindSessionStart}, Key: from.Session, Limit: 1}) {
		if err == nil && from.Session != "" {
			err = e.Decode(&start)
		}
		if err != nil {
			return facts, err
		}
	}
	if state, err := s.Cycle.State(ctx); err == nil && state.Live() {
		start.Commit = state.Origin.Commit
	}
	work, err := s.survey(ctx, rules, start.Commit)
	if err != nil {
		return facts, err
	}
	facts.Tree, facts.Changed = work.tree, work.changed
	for _, stray := range work.strays {
		switch was, inherited := start.Strays[stray.Path]; {
		case inherited && was == stray.Blob, len(facts.Frozen)+len(facts.OutOfScope) == maxStrays:
		case rules.Goal.Frozen.Match(stray.Path):
			facts.Frozen = append(facts.Frozen, stray.Path)
		default:
			facts.OutOfScope = append(facts.OutOfScope, stray.Path)
		}
	}
	facts.Gates, err = verdictsOn(ctx, j.Reader, rules.Profile, work)
	return facts, err
}

// sessionStart notes what an agent finds, so that it is not told to undo a person's work.
func (s *Sessions) sessionStart(ctx context.Context, from Caller) (start journal.Session, err error) {
	start.Hook = Stamp(from)
	if start.Commit, err = s.Home.Repo.Head(ctx); err != nil {
		return start, err
	}
	rules, err := s.Cycle.RulesInForce(ctx)
	if err != nil {
		return start, err
	}
	work, err := s.survey(ctx, rules, "")
	if rules.Goal == nil {
		err = nil // It matters only if a goal is drafted later, and the stop will then say what is wrong.
	}
	start.Strays = map[string]string{}
	for _, stray := range work.strays[:min(len(work.strays), maxStrays)] {
		start.Strays[stray.Path] = stray.Blob
	}
	return start, err
}

// surveyed is the work on a goal so far. Its strays are the changed files that
// the goal does not let change, or all of them while there is no goal. A deleted one has no blob.
type surveyed struct {
	base, tree string
	changed    int
	strays     []tree.File
}

func (s *Sessions) survey(ctx context.Context, rules *rules.Rules, since string) (surveyed, error) {
	base, err := s.stopBase(ctx, since)
	if err != nil {
		return surveyed{}, err
	}
	snapshot, err := s.Home.Repo.Snapshot(ctx, gates.Reports(rules.Profile)...)
	if err != nil {
		return surveyed{}, err
	}
	defer snapshot.Close()
	changes, err := snapshot.Changes(ctx, base)
	work, goal := surveyed{base: base, tree: snapshot.ID, changed: len(changes)}, rules.Goal
	for _, change := range changes {
		if path := change.Path; goal == nil || goal.Frozen.Match(path) || goal.Scope.Exclude.Match(path) || !goal.Scope.Include.Match(path) {
			stray := tree.File{Path: path}
			if i, ok := slices.BinarySearchFunc(snapshot.Files, path, func(f tree.File, path string) int { return strings.Compare(f.Path, path) }); ok {
				stray = snapshot.Files[i]
			}
			work.strays = append(work.strays, stray)
		}
	}
	return work, err
}

// stopBase is the cycle's base, or else the merge base. With no other branch to
// merge into, it is where the session began, so that committing a change does not hide it.
func (s *Sessions) stopBase(ctx context.Context, since string) (string, error) {
	state, err := s.Cycle.State(ctx)
	if err != nil {
		return "", err
	}
	if state.Live() {
		return s.Home.Repo.Fork(ctx, state.Origin.Commit)
	}
	head, err := s.Home.Repo.Head(ctx)
	if err != nil || head == "" {
		return "", err
	}
	upstream, err := s.Home.Repo.Upstream(ctx)
	if upstream == s.Home.Repo.Branch() {
		upstream = ""
	}
	for _, ref := range []string{upstream, since} {
		// A shallow clone, or history that was rewritten, may have no such commit.
		if base, lost := s.Home.Repo.MergeBase(ctx, ref); ref != "" && lost == nil {
			return base, err
		}
	}
	return head, err
}

// verdictsOn gathers each gate's latest verdict on a tree, since gates can be run one at a time.
func verdictsOn(ctx context.Context, r journal.Reader, profile cue.Profile, work surveyed) (map[string]string, error) {
	const stale = "stale"
	verdicts := map[string]string{}
	for name := range profile.Gates {
		verdicts[name] = stale
	}
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Newest: true, Limit: lookBack}) {
		var proof struct{ Result gates.Result }
		if err == nil {
			err = json.Unmarshal(e.Payload, &proof)
		}
		if err != nil {
			return nil, fmt.Errorf("read the gates' results: %w", err)
		}
		for name := range verdicts {
			verdict, ran := proof.Result.Of(name)
			// Against another base, a gate may be skipped although the work touches its paths.
			excused := verdict == gates.Skipped && proof.Result.Base != "" && proof.Result.Base != work.base
			if ran && !excused && verdicts[name] == stale && proof.Result.Covers(work.tree) {
				verdicts[name] = verdict.String()
			}
		}
	}
	return verdicts, nil
}
