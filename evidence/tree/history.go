package tree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// History lists, oldest first, each version of a regular file that was brought by a commit
// that HEAD has and base lacks. It is an error if a shallow clone hides some of those commits.
func (r Repo) History(ctx context.Context, base string) ([]File, error) {
	listed, err := r.git().Line(ctx, "rev-list", "--reverse", "--topo-order", "HEAD", "^"+base, "--")
	if err != nil || listed == "" {
		return nil, err
	}
	commits := strings.Fields(listed)
	shallow, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow")) // A whole clone has no such file.
	ends := strings.Fields(string(shallow))
	var input strings.Builder
	for _, commit := range commits {
		// A line of diff-tree's input may name the commit's parents, in place of those that git would find.
		line := []string{commit}
		if slices.Contains(ends, commit) {
			parents, err := r.hiddenParents(ctx, commit, base, commits)
			if err != nil {
				return nil, err
			}
			line = append(line, parents...)
		}
		input.WriteString(strings.Join(line, " ") + "\n")
	}
	out, err := r.versionsIn(ctx, input.String())
	return parseRaw(out), err
}

// hiddenParents returns the parents of a commit at which a shallow clone ends.
// Each must be in the base's history or among the listed commits, or else part of the change is out of sight.
func (r Repo) hiddenParents(ctx context.Context, commit, base string, listed []string) ([]string, error) {
	object, err := r.git().Line(ctx, "cat-file", "commit", commit)
	if err != nil {
		return nil, err
	}
	header, _, _ := strings.Cut(object, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		parent, ok := strings.CutPrefix(line, "parent ")
		if !ok {
			continue
		}
		parents = append(parents, parent)
		if slices.Contains(listed, parent) {
			continue
		}
		if _, err := r.git().Run(ctx, nil, "merge-base", "--is-ancestor", parent, base); err != nil {
			return nil, fmt.Errorf("this shallow clone lacks the change's commits before %.8s; %s", commit, deepen)
		}
	}
	return parents, nil
}
