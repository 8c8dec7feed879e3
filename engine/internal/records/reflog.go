package records

import (
	"context"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/patterns"
)

// maxMoves is how far back the reflog is read.
const maxMoves = "1000"

// move is an entry of HEAD's reflog: the commit that it came to, and git's words for how.
type move struct{ commit, how string }

// reflog is newest first.
type reflog []move

func readReflog(ctx context.Context, repo tree.Repo) (log reflog, err error) {
	g := git.Git{Root: repo.Root}
	head, err := g.Lookup(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if err != nil || head == "" {
		return nil, err
	}
	out, err := g.Run(ctx, nil, "log", "--walk-reflogs", "-z", "--no-show-signature", "--max-count="+maxMoves, "--format=%H %gs", "HEAD", "--")
	for _, entry := range git.Records(out) {
		commit, how, _ := strings.Cut(entry, " ")
		log = append(log, move{commit, how})
	}
	if len(log) == 0 {
		log = reflog{{head, "commit"}} // the repository keeps none
	}
	return log, err
}

// toExisting matches the moves to a commit that was there before.
var toExisting = patterns.Lazy(`^(checkout|reset|clone|initial pull)\b|^[^:]*\((start|finish|abort|reset)\)|^[^:]*: [Ff]ast-forward\b|^$`)

// made lists the commits that were made in this worktree, newest first.
func (r reflog) made() (ids []string) {
	for _, m := range r {
		if (m.commits() || !toExisting().MatchString(m.how)) && !slices.Contains(ids, m.commit) {
			ids = append(ids, m.commit)
		}
	}
	return ids
}

func (m move) commits() bool { return strings.HasPrefix(m.how, "commit") }

// brought returns the blobs that first came to a path by a checkout, a pull or the like, and not by a commit made here.
func (r reflog) brought(ctx context.Context, repo tree.Repo, path string) (map[string]bool, error) {
	if strings.Contains(path, "\n") {
		return nil, nil
	}
	var names []byte
	for _, m := range r {
		names = append(names, m.commit+":"+path+"\n"...)
	}
	out, err := git.Git{Root: repo.Root}.Run(ctx, names, "cat-file", "--batch-check=%(objectname)")
	brought := map[string]bool{}
	// An older move overwrites what a newer one said.
	for i, blob := range strings.Split(string(out), "\n") {
		if i < len(r) {
			brought[blob] = !r[i].commits()
		}
	}
	return brought, err
}
