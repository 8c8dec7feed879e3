// Package change describes a change as facts: its commits, and the lines that it adds.
package change

import (
	"context"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// Commit is one commit of a change.
type Commit struct {
	ID string
	// Author and Committer each read "Name <address>".
	Author, Committer string
	Message           string
}

// Commits lists, oldest first, the commits that HEAD has and base lacks.
func Commits(ctx context.Context, repo tree.Repo, base string) ([]Commit, error) {
	out, err := git.Git{Root: repo.Root}.Run(ctx, nil,
		"rev-list", "--reverse", "--topo-order", "--encoding=UTF-8", "--format=%an <%ae>%x00%cn <%ce>%x00%B%x00", "HEAD", "^"+base, "--")
	if err != nil {
		return nil, err
	}
	var commits []Commit
	for fields := strings.Split(string(out), "\x00"); len(fields) > 3; fields = fields[3:] {
		// Git puts a line "commit ID" before each record.
		id, author, _ := strings.Cut(strings.TrimPrefix(strings.TrimLeft(fields[0], "\n"), "commit "), "\n")
		commits = append(commits, Commit{ID: id, Author: author, Committer: fields[1], Message: fields[2]})
	}
	return commits, nil
}
