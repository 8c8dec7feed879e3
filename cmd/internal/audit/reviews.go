package audit

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/review"
)

// matchReviews returns each commit's reviewer, from the lines that "uah review" signed with a key that the auditor lists.
func (g *graph) matchReviews(ctx context.Context, o Options) ([]Reviewer, error) {
	reviewers := make([]Reviewer, len(g.commits))
	reviews, err := review.Read(ctx, g.repo.Root, o.Range)
	if err != nil {
		return nil, err
	}
	var bases []string
	for _, r := range reviews {
		bases = append(bases, r.Base)
	}
	present, err := g.present(ctx, bases)
	if err != nil {
		return nil, err
	}
	type claim struct{ owner, patch string }
	var spans []diffs.Span
	var claims []claim
	for _, r := range reviews {
		signer := slices.IndexFunc(o.Approvers, func(k sign.TrustedKey) bool {
			return k.Covers(r.Time) && k.Key.Verify(r.Message(), r.Signature) == nil
		})
		at, inRange := g.position[r.In]
		if signer < 0 || !inRange {
			continue
		}
		// The change may have been squashed, rebased, or merged as it was.
		starts := []string{g.firstParent(at), g.ancestor(at, r.Commits+1)}
		if present[r.Base] {
			starts = append(starts, r.Base)
		}
		for _, onto := range slices.Compact(starts) {
			spans, claims = append(spans, diffs.Span{Onto: onto, Commit: r.In}), append(claims, claim{o.Approvers[signer].Owner, r.Patch})
		}
	}
	err = g.repo.EachPatch(ctx, spans, nil, func(i int, _ []byte, digest string) {
		if digest != claims[i].patch {
			return
		}
		for _, commit := range g.between(ctx, spans[i]) {
			reviewers[commit] = Reviewer{Name: claims[i].owner, Identity: "signed", Trusted: true}
		}
	}, own.Key{})
	return reviewers, err
}

// ancestor follows first parents, and stops at the edge of the range.
func (g *graph) ancestor(at, steps int) (id string) {
	for inRange := true; inRange && steps > 0; steps-- {
		id = g.firstParent(at)
		at, inRange = g.position[id]
	}
	return id
}
