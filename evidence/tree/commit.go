package tree

import (
	"context"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Head returns the commit that is checked out, or "" before the first commit.
func (r Repo) Head(ctx context.Context) (string, error) {
	return r.git().Lookup(ctx, "rev-parse", "--quiet", "--verify", "HEAD^{commit}")
}

// Resolve returns the commit that ref names. When there is none, the error says how to fetch it.
func (r Repo) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := r.git().Lookup(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	switch {
	case err != nil || commit != "":
		return commit, err
	case r.Shallow():
		return "", fmt.Errorf("%s is not in this shallow clone; %s", ref, deepen)
	}
	hint := "git branch --all"
	if upstream, _ := r.Upstream(ctx); upstream != "" {
		hint = "its main branch seems to be " + upstream
	}
	return "", fmt.Errorf("%s names no commit in this clone; check the name (%s), or fetch it: git fetch origin", ref, hint)
}

const deepen = "fetch the history with: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*' " +
	"(in GitHub Actions set fetch-depth: 0, in GitLab CI set GIT_DEPTH: 0)"

// MergeBase returns the newest commit that HEAD shares with ref.
func (r Repo) MergeBase(ctx context.Context, ref string) (string, error) {
	commit, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	base, err := r.git().Lookup(ctx, "merge-base", commit, "HEAD")
	switch {
	case err != nil || base != "":
		return base, err
	case r.Shallow():
		return "", fmt.Errorf("this shallow clone does not reach the commit where HEAD left %s; %s", ref, deepen)
	}
	return "", fmt.Errorf("HEAD and %s share no history", ref)
}

// Upstream returns the name of the branch that work is most likely to be merged
// into, such as "origin/main", or "" when there is none.
func (r Repo) Upstream(ctx context.Context) (string, error) {
	likely := []string{
		"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
		"refs/heads/main", "refs/heads/master",
	}
	out, err := r.git().Line(ctx, append([]string{"for-each-ref", "--format=%(refname)"}, likely...)...)
	for _, ref := range likely {
		if strings.Contains(out+"\n", ref+"\n") {
			return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/remotes/"), "refs/heads/"), nil
		}
	}
	return "", err
}

// PatchID names a diff by its content alone, so it survives a rebase. It is "" for an empty diff.
func (r Repo) PatchID(ctx context.Context, diff []byte) (string, error) {
	out, err := r.git().Run(ctx, diff, "patch-id", "--stable")
	id, _, _ := strings.Cut(string(out), " ")
	return id, err
}

func (r Repo) reftableBranch() string {
	branch, _ := r.git().Lookup(context.Background(), "symbolic-ref", "--quiet", "--short", "HEAD")
	return branch
}

// orEmpty stands the empty tree in for the commit of an unborn branch.
func orEmpty(ctx context.Context, g git.Git, commit string) (string, error) {
	if commit != "" {
		return commit, nil
	}
	return g.Line(ctx, "hash-object", "-t", "tree", "--stdin")
}
