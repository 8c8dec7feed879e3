package change

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/provenance"
	"github.com/universal-agent-harness/uah/internal/review"
)

// Provenance is who made a commit, and what it changes.
type Provenance struct {
	Origin   provenance.Origin  `json:"origin"`
	Declared []string           `json:"declared"`
	Records  []provenance.Found `json:"records"`
	// Paths of a merge are those that it edits itself.
	Paths []string `json:"paths"`
}

// Review is a signed review in one of the change's commits.
type Review struct {
	Commit string `json:"commit"`
	// Status is "verified", "stale" if it is of another change, or "untrusted".
	Status   string `json:"status"`
	Reviewer string `json:"reviewer,omitempty"`
}

// ReadOrigins gives each commit its [Provenance].
func (c *Change) ReadOrigins(ctx context.Context, repo tree.Repo, trust sign.Trust) error {
	history, err := provenance.Read(ctx, repo.Root, trust.VerifyMessage, "HEAD", "^"+c.Base)
	if err != nil {
		return err
	}
	c.Shallow = history.Shallow
	if history.NoNotes {
		// Records can be waiting only where there is somewhere to fetch them from.
		remotes, err := git.Git{Root: repo.Root}.Line(ctx, "remote")
		c.RecordsUnfetched = err != nil || remotes != ""
	}
	byID := map[string]provenance.Commit{}
	var merges []string
	for _, commit := range history.Commits {
		if byID[commit.ID] = commit; len(commit.Parents) > 1 {
			merges = append(merges, commit.ID)
		}
	}
	edits, err := diffs.MergeEdits(ctx, repo.Root, merges)
	for i, commit := range c.Commits {
		found := byID[commit.ID]
		c.Commits[i].Provenance = Provenance{
			Origin:   found.Origin,
			Declared: append([]string{}, found.Declared...),
			Records:  append([]provenance.Found{}, found.Records...),
			Paths:    append(append([]string{}, found.Paths...), edits[commit.ID]...),
		}
	}
	return err
}

// ReadReviews holds each review in the commits' messages against the keys, and against the change that HEAD makes.
func (c *Change) ReadReviews(ctx context.Context, repo tree.Repo, reviewers []sign.TrustedKey) error {
	c.Reviews = []Review{}
	signed, err := review.Read(ctx, repo.Root, "HEAD", "^"+c.Base)
	if err != nil || len(signed) == 0 {
		return err
	}
	committed, err := repo.Source(ctx, c.Base, "HEAD")
	if err != nil {
		return err
	}
	for _, r := range signed {
		found := Review{Commit: r.In, Status: "untrusted"}
		if i := slices.IndexFunc(reviewers, func(k sign.TrustedKey) bool { return k.Key.Verify(r.Message(), r.Signature) == nil }); i >= 0 {
			if found.Status, found.Reviewer = "stale", reviewers[i].Owner; r.Patch == committed.PatchDigest {
				found.Status = "verified"
			}
		}
		c.Reviews = append(c.Reviews, found)
	}
	return nil
}
