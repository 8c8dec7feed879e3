package gates

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// describeOrigins adds to the change who made each commit, and who reviewed the whole.
func (c *check) describeOrigins(ctx context.Context) error {
	trusted := c.Profile
	if c.Base != "" && (c.First || c.AcceptRules) {
		trusted = c.BaseProfile // the profile is then the change's own, which must not vouch for itself
	}
	recorders, err := parseKeys("merge.record_keys", trusted.Merge.RecordKeys)
	if err != nil {
		return err
	}
	if err := c.change.ReadOrigins(ctx, c.repo, sign.Trust{Keys: recorders}); err != nil {
		return err
	}
	// A key that cannot be read verifies no review, and "uah approve" names it.
	reviewers, _ := parseKeys("approvals.keys", trusted.Approvals.Keys)
	return c.change.ReadReviews(ctx, c.repo, reviewers)
}

// parseKeys returns the keys that can be read, and an error if any cannot.
func parseKeys(field string, texts map[string]string) (keys []sign.TrustedKey, fault error) {
	for _, owner := range slices.Sorted(maps.Keys(texts)) {
		if key, err := sign.ParsePublicKey(texts[owner]); err == nil {
			keys = append(keys, sign.TrustedKey{Key: key, Owner: owner})
		} else {
			fault = fmt.Errorf("in the profile under %s, %s.%s: %w", cue.Dir, field, owner, err)
		}
	}
	return keys, fault
}

// judgeOrigins adds the merge condition's gate, if the profile has one.
func (c *check) judgeOrigins(ctx context.Context) {
	merge := c.Profile.Merge
	if c.Base == "" || !merge.HasCondition() {
		return
	}
	// Rego's globs differ from a profile's, so the paths are matched here.
	listed := map[string]bool{}
	for _, commit := range c.change.Commits {
		for _, name := range commit.Paths {
			if merge.RequireReview.Match(name) {
				listed[name] = true
			}
		}
	}
	paths := []any{}
	for _, name := range slices.Sorted(maps.Keys(listed)) {
		paths = append(paths, name)
	}
	config := map[string]any{"require_confined": merge.RequireConfined, "refuse_unknown": merge.RefuseUnknown, "review_paths": paths}
	c.judge(ctx, checks.MergeCondition.Name, config, nil)
}
