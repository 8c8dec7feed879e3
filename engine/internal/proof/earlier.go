package proof

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// searchedProofs is how far back a run on the same tree is looked for.
const searchedProofs = 20

// cycleOf returns the live cycle if a check runs the gates just as a step of that cycle would, and otherwise "".
// One that only reads reports, say, must never stand in for a step's own run.
func (c Checker) cycleOf(o CheckOptions) string {
	if !o.plain() {
		return ""
	}
	return c.Cycle
}

// plain is true of a check that runs the gates on the worktree, under its own rules.
func (o CheckOptions) plain() bool {
	return o.Base == "" && o.Since == "" && o.Goal == "" && o.Floor == "" && !o.AcceptRules && !o.Staged && !o.History && !o.NoRun && o.From == "" && o.Replaces == ""
}

// since is where the work in hand began. In a worktree that another's session has come to, that is the commit which both share.
func (c Checker) since(ctx context.Context) string {
	if c.Since != "" || c.Origin == nil || c.Origin.Since == "" {
		return c.Since
	}
	shared, _ := c.Home.Repo.MergeBase(ctx, c.Origin.Since) // With no shared history, there are no old tests to hide.
	return shared
}

// acceptedTests returns the changed tests that a person has accepted for the work since a commit.
func (c Checker) acceptedTests(ctx context.Context, since string) (fingerprints []string) {
	if since == "" {
		return nil
	}
	// If the journal cannot be read, nothing is accepted.
	_ = c.earlierProofs(ctx)(func(result *gates.Result, _ time.Time) {
		for _, gate := range result.Gates {
			if checks.Of(gate.Plugin).Given != checks.Runs || gate.Details["base"] != since {
				continue
			}
			accepted, _ := gate.Details["accepted"].([]any)
			for _, fingerprint := range accepted {
				fingerprints = append(fingerprints, fmt.Sprint(fingerprint))
			}
		}
	})
	slices.Sort(fingerprints)
	return slices.Compact(fingerprints)
}

// Earlier returns the latest run of the gates on a tree, with its place in the journal, if that run
// belongs to the cycle, ran every gate under these rules, and passed. Otherwise it returns nil.
func Earlier(ctx context.Context, r journal.Reader, cycle string, frozen *rules.Rules, tree string) (*gates.Result, int64, error) {
	profile, err := json.Marshal(frozen.Profile)
	if err != nil {
		return nil, 0, err
	}
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindProof}, Newest: true, Limit: searchedProofs}) {
		var check journal.Check
		var result gates.Result
		if err != nil {
			return nil, 0, err
		}
		if e.Decode(&check) != nil || json.Unmarshal(check.Result, &result) != nil || !result.Covers(tree) {
			continue
		}
		if result.Verdict != gates.Pass {
			break // whatever passed before, the latest word on this tree is no
		}
		sameRules := check.Profile == home.Digest(profile) && check.Policies == frozen.Policies.Digest()
		if check.Cycle == cycle && sameRules && len(result.Omitted) == 0 {
			result.Policies = frozen.Policies
			result.Notes = append(result.Notes, fmt.Sprintf("No file has changed since the run of event %d, so the gates were not run again.", e.Seq))
			return &result, e.Seq, nil
		}
	}
	return nil, 0, nil
}
