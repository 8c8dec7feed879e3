package gates

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

// CheckEarlier is [Check] on an earlier tree of the worktree. It makes a scratch copy, in which restore must put that tree's files back.
func CheckEarlier(ctx context.Context, repo tree.Repo, rules Rules, options Options, treeID string, restore func(*os.Root) error, _ own.Key) (*Result, error) {
	c := &check{Rules: rules, repo: repo}
	removeScratch, err := c.makeScratch()
	if err != nil {
		return nil, err
	}
	defer removeScratch()
	if c.snapshot, err = repo.Snapshot(ctx); err != nil {
		return nil, err
	}
	defer c.snapshot.Close()
	var held *confinement
	if c.confines() {
		held = &confinement{}
		if held.Preview, err = c.Preview(ctx); err != nil {
			return nil, err
		}
		if err := c.findCredentials(ctx, held); err != nil {
			return nil, err
		}
	}
	own, err := c.copyForOtherFiles(ctx, held, "earlier")
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(own.Root)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(restore(root), root.Close()); err != nil {
		return nil, err
	}
	if repo, err = tree.Find(own.Root); err != nil {
		return nil, err
	}
	if id, err := repo.ID(ctx, Reports(rules.Profile)...); err != nil || id != treeID {
		return nil, errors.Join(err, errors.New("some of those files are not on record"))
	}
	if rules.earlierTree = true; held != nil {
		rules.hidden = slices.Clone(held.credentials)
	}
	return Check(ctx, repo, rules, options)
}
