package proof

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/own"
)

// maxNamed is how many of a gate's earlier failures a note names.
const maxNamed = 5

// Found is the files as a session found them.
type Found struct {
	Tree string
	// Restore turns a copy of the worktree into them.
	Restore func(*os.Root) error
}

// compareWithFound says which of a result's failures were there before the session.
// A failed gate that has no proof on those files is run on them, once, and that is recorded.
func (c Checker) compareWithFound(ctx context.Context, rules gates.Rules, options gates.Options, now *gates.Result) (notes []string) {
	before := map[string]*gates.Result{}
	for _, gate := range now.Gates {
		if gate.Verdict == gates.Fail {
			before[cmp.Or(gate.Of, gate.Name)] = nil
		}
	}
	take := func(result *gates.Result, _ time.Time) {
		for name, known := range before {
			if _, ran := result.Of(name); ran && known == nil && result.Covers(c.Found.Tree) {
				before[name] = result
			}
		}
	}
	take(now, time.Time{})
	err := c.earlierProofs(ctx)(take)
	names := slices.Sorted(maps.Keys(before))
	if unproven := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return before[name] != nil }); err == nil && len(unproven) > 0 {
		var result *gates.Result
		options = gates.Options{Names: unproven, Since: options.Since, Progress: options.Progress}
		if result, err = gates.CheckEarlier(ctx, c.Home.Repo, rules, options, c.Found.Tree, c.Found.Restore, own.Key{}); err == nil {
			take(result, time.Time{})
			_, err = c.recordProof(ctx, rules, result, journal.Stamp{})
		}
	}
	if err != nil {
		return []string{"The gates could not be run on the files as this session found them: " + c.Home.OneLine(err.Error(), "")}
	}
	for _, name := range names {
		if note := failedBefore(before[name], now, name); note != "" {
			notes = append(notes, note)
		}
	}
	return notes
}

// failedBefore words what a gate's failures have in common with an earlier result's. It is empty if that is nothing.
func failedBefore(before, now *gates.Result, name string) string {
	if before == nil {
		return ""
	}
	was := failures(before, name)
	var old []string
	for failure := range failures(now, name) {
		if message := failure[3]; message != "" && was[failure] > 0 {
			old = append(old, message)
		}
	}
	slices.Sort(old)
	named := strings.Join(old[:min(len(old), maxNamed)], "; ")
	if len(old) > maxNamed {
		named += fmt.Sprintf("; and %d more", len(old)-maxNamed)
	}
	switch {
	case NothingNew(before, now, name):
		return strings.TrimSuffix(fmt.Sprintf("Gate %s fails only as it did before this session began: %s", name, named), ": ") + "."
	case len(old) > 0:
		return fmt.Sprintf("Of gate %s, these failures were there before this session began, and the others are new: %s.", name, named)
	}
	return ""
}

// NothingNew reports whether each of a gate's failures was there before.
func NothingNew(before, now *gates.Result, name string) bool {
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
