package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/proof"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/checks"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// addGates gives each gate's latest verdict on the tree, or "stale". It also names
// the gates that fail in no way in which they did not fail on the tree of the start.
func (f *stopFacts) addGates(ctx context.Context, r journal.Reader, profile cue.Profile, work surveyed, startTree string) error {
	var results []*gates.Result
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Newest: true, Limit: lookBack}) {
		var event struct{ Result gates.Result }
		if err == nil {
			err = e.Decode(&event)
		}
		if err != nil {
			return fmt.Errorf("read the gates' results: %w", err)
		}
		results = append(results, &event.Result)
	}
	if profile.Edition >= 2 {
		results = slices.DeleteFunc(results, func(result *gates.Result) bool { return work.isPartlyBehindBaseOf(ctx, result) })
	}
	f.Gates, f.FailedBefore = map[string]string{}, []string{}
	for _, name := range gateNames(profile, results, work.tree) {
		now := latestResult(results, name, work.tree, work.base)
		if now == nil {
			f.Gates[name] = "stale"
			continue
		}
		verdict, _ := now.Of(name)
		f.Gates[name] = verdict.String()
		if before := latestResult(results, name, startTree, work.base); verdict < gates.Pass && before != nil && proof.NothingNew(before, now, name) {
			f.FailedBefore = append(f.FailedBefore, name)
		} else if verdict == gates.Fail {
			f.addHiddenTests(now, name)
		}
	}
	for _, name := range failedOnlyAgainstABase(results, work.tree) {
		f.Gates[name] = cmp.Or(f.Gates[name], "stale")
	}
	return nil
}

// isPartlyBehindBaseOf is true of a check whose base holds some of the work, as HEAD does after a commit.
// Such a check has not judged that part, so it proves nothing of the whole.
func (w surveyed) isPartlyBehindBaseOf(ctx context.Context, result *gates.Result) bool {
	if result.Base == "" || result.Base == w.base || !result.CoversWork(w.tree, own.Key{}) {
		return false
	}
	common, _ := git.Git{Root: w.root}.Lookup(ctx, "merge-base", "--end-of-options", result.Base, w.base) // an error proves nothing either
	return common != result.Base
}

// failedOnlyAgainstABase names the unasked gates that failed on a tree with --base, unless a plain check has judged that tree too.
// Such a failure may not be the session's, but only a plain check can tell, so the work is not verified yet.
func failedOnlyAgainstABase(results []*gates.Result, tree string) (names []string) {
	for _, result := range results {
		if !result.Covers(tree) {
			continue
		}
		if result.Base == "" && !result.Staged {
			return nil
		}
		for _, gate := range result.Gates {
			if checks.Of(gate.Plugin).Unasked && gate.Verdict == gates.Fail {
				names = append(names, gate.Name)
			}
		}
	}
	return names
}

// gateNames adds to the profile's gates those that run unasked, and that a check of this tree ran or left out.
func gateNames(profile cue.Profile, results []*gates.Result, tree string) []string {
	names := slices.Collect(maps.Keys(profile.Gates))
	for _, result := range results {
		// Against a base of somebody's choosing, such a gate judges more than the session's work.
		if !result.Covers(tree) || result.Base != "" {
			continue
		}
		for _, gate := range result.Gates {
			if checks.Of(gate.Plugin).Unasked {
				names = append(names, gate.Name)
			}
		}
		names = append(names, slices.DeleteFunc(slices.Clone(result.Omitted), func(name string) bool { return !checks.Of(name).Unasked })...)
		if len(result.Omitted) == 0 {
			break
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// hiddenTests are those that the work breaks, and has dropped or rewritten.
type hiddenTests struct {
	Gate  string   `json:"gate"`
	Tests []string `json:"tests"`
	// Reported is true if the agent has been sent back for each of them already.
	Reported bool `json:"reported"`
}

func (f *stopFacts) addHiddenTests(result *gates.Result, name string) {
	for _, gate := range result.Gates {
		failing := gate.Having("failing")
		if gate.Name != name || checks.Of(gate.Plugin).Given != checks.Runs || len(failing) == 0 {
			continue
		}
		f.Hidden = &hiddenTests{Gate: name}
		for _, finding := range failing[:min(len(failing), maxStrays)] {
			f.Hidden.Tests = append(f.Hidden.Tests, finding.Fact("test"))
		}
	}
}

// noteReported looks among the session's refused stops for one that knew of the same tests.
func (h *hiddenTests) noteReported(ctx context.Context, r journal.Reader, from Caller) (err error) {
	_, h.Reported, err = newestStop(ctx, r, "", func(stop journal.Stop) bool {
		return stop.Session == from.Session && stop.Outcome == policies.Deny && slices.ContainsFunc(stop.Decided, h.knownTo)
	})
	return err
}

func (h *hiddenTests) knownTo(decided policies.Record) bool {
	var earlier stopFacts
	if json.Unmarshal(decided.Input, &earlier) != nil || earlier.Hidden == nil {
		return false
	}
	return !slices.ContainsFunc(h.Tests, func(test string) bool { return !slices.Contains(earlier.Hidden.Tests, test) })
}

// latestResult searches by gate, since gates can be run one at a time.
func latestResult(newestFirst []*gates.Result, name, tree, base string) *gates.Result {
	for _, result := range newestFirst {
		verdict, ran := result.Of(name)
		// Against another base, a gate may be skipped although the work touches its paths.
		excused := verdict == gates.Skipped && result.Base != "" && result.Base != base
		if ran && !excused && result.CoversWork(tree, own.Key{}) {
			return result
		}
	}
	return nil
}
