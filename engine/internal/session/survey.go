package session

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
)

// surveyed is the work so far.
type surveyed struct {
	root, base, tree string
	// changed holds the files that differ from the base. A deleted one has no blob.
	changed []tree.ChangedFile
}

func (s *Sessions) survey(ctx context.Context, repo tree.Repo, profile cue.Profile, since string) (surveyed, error) {
	base, err := s.stopBase(ctx, repo, since)
	if err != nil {
		return surveyed{}, err
	}
	snapshot, err := repo.Snapshot(ctx, gates.Reports(profile)...)
	if err != nil {
		return surveyed{}, err
	}
	defer snapshot.Close()
	changed, err := snapshot.ChangedFiles(ctx, base)
	return surveyed{root: repo.Root, base: base, tree: snapshot.WorkID, changed: changed}, err
}

// stopBase is the cycle's base, or else the merge base. With no other branch to
// merge into, it is where the session began, so that committing a change does not hide it.
func (s *Sessions) stopBase(ctx context.Context, repo tree.Repo, since string) (string, error) {
	state, err := s.Cycle.State(ctx)
	if err != nil {
		return "", err
	}
	if state.Live() && repo == s.Home.Repo {
		return repo.Fork(ctx, state.Origin.Commit)
	}
	head, err := repo.Head(ctx)
	if err != nil || head == "" {
		return "", err
	}
	upstream, err := repo.Upstream(ctx)
	if upstream == repo.Branch() {
		upstream = ""
	}
	for _, ref := range []string{upstream, since} {
		// A shallow clone, or history that was rewritten, may have no such commit.
		if base, lost := repo.MergeBase(ctx, ref); ref != "" && lost == nil {
			return base, err
		}
	}
	return head, err
}

func inScope(goal *cue.Goal, path string) bool {
	return goal.Scope.Include.Match(path) && !goal.Scope.Exclude.Match(path)
}
