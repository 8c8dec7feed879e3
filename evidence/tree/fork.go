package tree

import (
	"context"
	"slices"
	"strings"
)

// Fork returns the commit to measure work against that began at the commit start.
// That is start itself until the work is rebased or merged onto newer commits of
// the upstream branch, and from then on the merge base.
//
// It stays at start when the upstream branch has taken in the work's own commits,
// because the merge base would then hide them.
func (r Repo) Fork(ctx context.Context, start string) (string, error) {
	upstream, err := r.Upstream(ctx)
	branch := r.Branch()
	if err != nil || start == "" || upstream == "" || upstream == branch {
		return start, err
	}
	base, err := r.git().Lookup(ctx, "merge-base", upstream, "HEAD")
	if err != nil || base == "" || base == start {
		return start, err
	}
	newer, err := r.git().Line(ctx, "rev-list", base, "^"+start)
	if err != nil || newer == "" {
		return start, err
	}
	own, err := r.ownCommits(ctx, branch)
	if err != nil || slices.ContainsFunc(own, func(commit string) bool { return strings.Contains(newer, commit) }) {
		return start, err
	}
	return base, nil
}

// ownCommits lists the commits that were made on a branch, and the one that it was cut from if that was made here.
func (r Repo) ownCommits(ctx context.Context, branch string) ([]string, error) {
	made := []string{"commit", "cherry-pick", "revert", "am"}
	here, err := r.logged(ctx, "HEAD", made...)
	if err != nil || branch == "" {
		return here, err
	}
	own, err := r.logged(ctx, "refs/heads/"+branch, append(made, "branch")...)
	return slices.DeleteFunc(own, func(commit string) bool { return !slices.Contains(here, commit) }), err
}

// logged lists the commits that a ref's log says it was moved to by one of the commands.
func (r Repo) logged(ctx context.Context, ref string, commands ...string) ([]string, error) {
	log, err := r.git().Line(ctx, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", ref, "--")
	var commits []string
	for line := range strings.Lines(log) {
		fields := strings.Fields(line)
		if len(fields) > 1 && slices.Contains(commands, strings.TrimSuffix(fields[1], ":")) {
			commits = append(commits, fields[0])
		}
	}
	return commits, err
}
