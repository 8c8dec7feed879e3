package audit

import (
	"context"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/diffs"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

// graph is the commits of a range. Each is known by its position, and comes before its parents.
type graph struct {
	repo     tree.Repo
	commits  []provenance.Commit
	position map[string]int
}

func newGraph(repo tree.Repo, commits []provenance.Commit) *graph {
	g := &graph{repo: repo, commits: commits, position: make(map[string]int, len(commits))}
	for i, c := range commits {
		g.position[c.ID] = i
	}
	return g
}

// firstParent is "" for a root.
func (g *graph) firstParent(i int) string {
	if parents := g.commits[i].Parents; len(parents) > 0 {
		return parents[0]
	}
	return ""
}

// between returns the commits of the range that a span holds. If it does not start at an ancestor, that is only its last.
func (g *graph) between(ctx context.Context, span diffs.Span) []int {
	tip := g.position[span.Commit]
	if parents := g.commits[tip].Parents; span.Onto == "" || span.Onto == span.Commit || len(parents) == 1 && parents[0] == span.Onto {
		return []int{tip}
	}
	if held, ancestor := g.walk(tip, span.Onto); ancestor {
		return held
	}
	if _, inRange := g.position[span.Onto]; !inRange {
		// The start is older than the range, so only git knows. It fails for a commit that this clone lacks.
		if _, err := (git.Git{Root: g.repo.Root}).Run(ctx, nil, "merge-base", "--is-ancestor", "--end-of-options", span.Onto, span.Commit); err == nil {
			held, _ := g.walk(tip, span.Onto)
			return held
		}
	}
	return []int{tip}
}

// walk lists what tip reaches and onto does not, and reports whether it met onto.
func (g *graph) walk(tip int, onto string) (held []int, met bool) {
	start, inRange := g.position[onto]
	if inRange && start < tip {
		return nil, false
	}
	wanted, excluded := map[int]bool{tip: true}, map[int]bool{}
	if inRange {
		excluded[start] = true
	}
	for i := tip; len(wanted) > 0 && i < len(g.commits); i++ {
		keep := wanted[i] && !excluded[i]
		if delete(wanted, i); keep {
			held = append(held, i)
		}
		for _, parent := range g.commits[i].Parents {
			met = met || keep && parent == onto
			if at, ok := g.position[parent]; ok && keep {
				wanted[at] = true
			} else if ok && excluded[i] {
				excluded[at] = true
			}
		}
	}
	return held, met
}

// present reports which of the ids are commits of this clone.
func (g *graph) present(ctx context.Context, ids []string) (map[string]bool, error) {
	found := map[string]bool{}
	if len(ids) == 0 {
		return found, nil
	}
	// A partial clone must not go to the network for a commit that it lacks.
	out, err := git.Git{Root: g.repo.Root, Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}}.
		Run(ctx, []byte(strings.Join(ids, "\n")+"\n"), "cat-file", "--batch-check=%(objecttype) %(objectname)")
	for line := range strings.Lines(string(out)) {
		if id, ok := strings.CutPrefix(strings.TrimSpace(line), "commit "); ok {
			found[id] = true
		}
	}
	return found, err
}
