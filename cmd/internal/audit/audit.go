// Package audit joins a range of commits with their records, reviews and bundles, and has Rego judge the whole.
package audit

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/provenance"
	"github.com/universal-agent-harness/uah/policies"
)

// Options say what to audit, whom to believe, and what to demand.
type Options struct {
	Repo  tree.Repo
	Range string
	// Since and Until are the first and last day, in UTC, of the commits to report. Zero sets no bound.
	Since, Until time.Time
	// Bundles are folders of bundles, or single ones.
	Bundles []string
	// Trust is who may sign records and bundles, and Approvers who may sign reviews.
	Trust     sign.Trust
	Approvers []sign.TrustedKey
	// OwnKey says that Trust is only this user's key, because the auditor named none.
	OwnKey bool
	// NoRecords is the auditor's word that the repository has no records to fetch.
	NoRecords bool
	// Policies are Rego files, or folders of them.
	Policies []string
}

// Run makes the report. The error is for a range or a policy that could not be read at all.
func Run(ctx context.Context, o Options) (*Report, error) {
	rules, err := readPolicies(o.Policies)
	if err != nil {
		return nil, err
	}
	if err := checkRange(ctx, o); err != nil {
		return nil, err
	}
	r := newReport(ctx, o)
	r.Demands.Digest = rules.Digest()
	verifier, err := evidence.NewVerifier(evidence.Options{Trust: o.Trust, Approvers: o.Approvers})
	if err != nil {
		return nil, err
	}
	if err := r.readBundles(ctx, verifier, o.Bundles); err != nil {
		return nil, err
	}
	history, err := provenance.Read(ctx, o.Repo.Root, o.Trust.VerifyMessage, o.Range)
	if err != nil {
		return nil, err
	}
	r.noteGaps(ctx, o, history)
	if err := r.join(ctx, o, history.Commits); err != nil {
		return nil, err
	}
	if len(r.Commits) == 0 {
		return nil, fmt.Errorf("%s holds no commit%s, so there is nothing to audit\nnext: name the older end first, as in v1.0.0..HEAD", o.Range, r.Dates())
	}
	return r, r.judge(ctx, rules)
}

// checkRange has each end resolved apart, for an error that says how to fetch a missing one.
func checkRange(ctx context.Context, o Options) error {
	if strings.HasPrefix(o.Range, "-") || strings.TrimSpace(o.Range) == "" {
		return fmt.Errorf("%q is not a range, such as v1.0.0..HEAD", o.Range)
	}
	for end := range strings.SplitSeq(strings.Replace(o.Range, "...", "..", 1), "..") {
		if end = strings.TrimSuffix(end, "^!"); end == "" {
			continue
		}
		if _, err := o.Repo.Resolve(ctx, end); err != nil {
			return err
		}
	}
	return nil
}

func newReport(ctx context.Context, o Options) *Report {
	r := &Report{
		Version: 1, Repository: o.Repo.Name(ctx), Range: o.Range, Gaps: []policies.Reason{}, Bundles: []Bundle{},
		Demands: Demands{Policies: orEmpty(o.Policies), Trusted: []string{}},
		Notes: []string{
			`"unknown" does not mean that a person wrote it: only that no record and no trailer says otherwise.`,
			"A record is only as trustworthy as the machine that signed it.",
		},
	}
	if !o.Since.IsZero() {
		r.Since = o.Since.Format(time.DateOnly)
	}
	if !o.Until.IsZero() {
		r.Until = o.Until.Format(time.DateOnly)
	}
	for _, key := range slices.Concat(o.Trust.Keys, o.Approvers) {
		r.Demands.Trusted = append(r.Demands.Trusted, strings.TrimSpace(key.Owner+" "+key.Key.Fingerprint()))
	}
	if o.Trust.Issuer != "" {
		r.Demands.Trusted = append(r.Demands.Trusted, sign.Signatory{Identity: o.Trust.Identity + o.Trust.IdentityPattern, Issuer: o.Trust.Issuer}.String())
	}
	if o.OwnKey {
		r.Notes = append(r.Notes, "Without --trust, only your own key is trusted: what others signed counts for nothing.")
	}
	if len(o.Bundles) == 0 {
		r.Notes = append(r.Notes, "No bundles were given. Name their folder with --bundles.")
	}
	return r
}

// Dates says in words which days the report is limited to, if it is.
func (r *Report) Dates() (words string) {
	if r.Since != "" {
		words += " from " + r.Since
	}
	if r.Until != "" {
		words += " until " + r.Until
	}
	return words
}

func (r *Report) noteGaps(ctx context.Context, o Options, history provenance.History) {
	if history.Shallow {
		r.Gaps = append(r.Gaps, policies.Reason{
			Rule: "shallow-clone", Message: "this shallow clone lacks some of the range's commits", Next: "git fetch --unshallow",
		})
	}
	if !history.NoNotes {
		return
	}
	// Records can be waiting only where there is somewhere to fetch them from.
	if remotes, err := (git.Git{Root: o.Repo.Root}).Line(ctx, "remote"); o.NoRecords || err == nil && remotes == "" {
		r.Notes = append(r.Notes, "This clone has no "+provenance.Ref+", so no commit has a record.")
		return
	}
	r.Gaps = append(r.Gaps, policies.Reason{
		Rule: "records-not-fetched", Message: "this clone has no " + provenance.Ref + ": git does not fetch notes unless it is told to",
		Next: provenance.FetchNext + " (if the remote has none, add --no-records)",
	})
}

// join fills in the commits. It matches over the whole range first, since a change may straddle a date.
func (r *Report) join(ctx context.Context, o Options, commits []provenance.Commit) error {
	g := newGraph(o.Repo, commits)
	covers, err := g.matchBundles(ctx, r.Bundles)
	if err != nil {
		return err
	}
	reviewers, err := g.matchReviews(ctx, o)
	if err != nil {
		return err
	}
	var merges []string
	for _, c := range commits {
		if len(c.Parents) > 1 && o.includes(c.Time) {
			merges = append(merges, c.ID)
		}
	}
	edits, err := diffs.MergeEdits(ctx, o.Repo.Root, merges)
	for i, c := range commits {
		if !o.includes(c.Time) {
			continue
		}
		if len(c.Parents) > 1 {
			c.Paths = edits[c.ID]
		}
		commit := describe(c)
		commit.Reviewer = reviewers[i]
		for _, cover := range covers[i] {
			commit.add(&r.Bundles[cover.bundle], cover.match)
		}
		r.Commits = append(r.Commits, commit)
	}
	return err
}

func (o Options) includes(t time.Time) bool {
	return !t.Before(o.Since) && (o.Until.IsZero() || t.Before(o.Until.AddDate(0, 0, 1)))
}

func describe(c provenance.Commit) Commit {
	commit := Commit{
		ID: c.ID, Origin: c.Origin, Time: c.Time.UTC(), Author: c.Author, Subject: c.Subject, Merge: len(c.Parents) > 1,
		Paths: orEmpty(c.Paths), Declared: orEmpty(c.Declared), Records: orEmpty(c.Records), Gates: Gates{Verdict: "unchecked"},
		Waivers: []cue.Waiver{}, ChangedRules: []string{}, Bundles: []Cover{},
		Missing: []string{}, Reasons: []policies.Reason{}, Warnings: []policies.Reason{},
	}
	for _, name := range c.Paths {
		if isRule(name) {
			commit.ChangedRules = append(commit.ChangedRules, name)
		}
	}
	var latest time.Time
	for _, found := range c.Records {
		// After a rebase or a squash, a record's verdict is about other files than these.
		if record := found.Record; record != nil && record.Tree == c.Tree && record.Gates != "unchecked" && !record.Time.Before(latest) {
			commit.Gates, latest = Gates{record.Gates, "record"}, record.Time
		}
	}
	return commit
}

// isRule leaves out the goal, which changes with every task, and the assets, which decide nothing.
func isRule(name string) bool {
	rest, inside := strings.CutPrefix(strings.ToLower(name), cue.Dir+"/")
	isGoal, _ := path.Match("goal.*", rest) // the pattern is sound
	return inside && !isGoal && !strings.HasPrefix(rest, "assets/")
}

// add is called with a commit's bundles oldest first, so that the latest check has the last word.
func (c *Commit) add(b *Bundle, match string) {
	b.Commits++
	c.Bundles = append(c.Bundles, Cover{b.File, match, b.Passed})
	c.Gates, c.Waivers = Gates{b.verdict, "bundle"}, orEmpty(b.waivers)
	if b.reviewer.standing() > c.Reviewer.standing() {
		c.Reviewer = b.reviewer
	}
}

// standing orders reviewers by how well their names are known.
func (r Reviewer) standing() int {
	order := []string{"", "declared", "observed", "signed"}
	if r.Trusted {
		return len(order)
	}
	return slices.Index(order, r.Identity)
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}
