package tree

import (
	"context"
	"errors"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/own"
)

// WholeHistory lists, oldest first, the commits' messages and each version of a regular file
// that HEAD, a branch, a tag or a remote's branch leads to. A shallow clone is an error.
func (r Repo) WholeHistory(ctx context.Context, _ own.Key) ([]File, []git.Message, error) {
	if r.Shallow() {
		return nil, nil, errors.New("this clone is shallow, so it lacks part of the history; run: git fetch --unshallow")
	}
	// HEAD names no commit in a new repository.
	out, err := r.git().Run(ctx, nil, "log", "--no-show-signature", "--no-notes", "--ignore-missing", "-z", "--format=%H %B",
		"--reverse", "--topo-order", "HEAD", "--branches", "--tags", "--remotes", "--")
	if err != nil || len(out) == 0 {
		return nil, nil, err
	}
	var messages []git.Message
	var commits strings.Builder
	for _, record := range git.Records(out) {
		commit, text, _ := strings.Cut(record, " ")
		messages = append(messages, git.Message{Commit: commit, Text: text})
		commits.WriteString(commit + "\n")
	}
	out, err = r.versionsIn(ctx, commits.String())
	return parseRaw(out), messages, err
}

// versionsIn compares each commit of a list with its parents. With -c a merge shows only what it holds and none of them did.
func (r Repo) versionsIn(ctx context.Context, commits string) ([]byte, error) {
	return r.git().Run(ctx, []byte(commits), "diff-tree", "--stdin", "-r", "-z", "--raw", "--root", "-c", "--no-renames")
}
