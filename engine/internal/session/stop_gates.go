package session

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

// gateFacts gives each gate's latest verdict on the tree, or "stale". It also names
// the gates that fail in no way in which they did not fail on the tree of the start.
func gateFacts(ctx context.Context, r journal.Reader, profile cue.Profile, work surveyed, startTree string) (map[string]string, []string, error) {
	var results []*gates.Result
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Newest: true, Limit: lookBack}) {
		var proof struct{ Result gates.Result }
		if err == nil {
			err = e.Decode(&proof)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("read the gates' results: %w", err)
		}
		results = append(results, &proof.Result)
	}
	verdicts, failedBefore := map[string]string{}, []string{}
	for _, name := range slices.Sorted(maps.Keys(profile.Gates)) {
		now := latestResult(results, name, work.tree, work.base)
		if now == nil {
			verdicts[name] = "stale"
			continue
		}
		verdict, _ := now.Of(name)
		verdicts[name] = verdict.String()
		if before := latestResult(results, name, startTree, work.base); verdict < gates.Pass && before != nil && nothingNew(before, now, name) {
			failedBefore = append(failedBefore, name)
		}
	}
	return verdicts, failedBefore, nil
}

// latestResult searches by gate, since gates can be run one at a time.
func latestResult(newestFirst []*gates.Result, name, tree, base string) *gates.Result {
	for _, result := range newestFirst {
		verdict, ran := result.Of(name)
		// Against another base, a gate may be skipped although the work touches its paths.
		excused := verdict == gates.Skipped && result.Base != "" && result.Base != base
		if ran && !excused && result.Covers(tree) {
			return result
		}
	}
	return nil
}

// nothingNew reports whether each of a gate's failures was there before.
func nothingNew(before, now *gates.Result, name string) bool {
	was := failures(before, name)
	for failure, count := range failures(now, name) {
		if count > was[failure] {
			return false
		}
	}
	return true
}

// failures counts how a gate fails. Lines are left out, since any edit above moves them.
func failures(result *gates.Result, name string) map[[4]string]int {
	counts := map[[4]string]int{}
	for _, gate := range result.Gates {
		if cmp.Or(gate.Of, gate.Name) != name || gate.Verdict >= gates.Pass {
			continue
		}
		counts[[4]string{gate.Name, gate.Verdict.String()}]++
		// Only the first findings are listed, so the count matters too.
		counts[[4]string{gate.Name, "failed tests"}] += int(gate.Metrics["failed"])
		for _, finding := range gate.Findings {
			if finding.Status == "failing" {
				counts[[4]string{gate.Name, finding.Rule, finding.Path, finding.Message}]++
			}
		}
	}
	return counts
}
