// Package checkout finds where the disk differs from what git holds: in sparse
// checkouts, submodules, Git LFS, and files that a filter rewrites.
package checkout

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

// The causes of a [Gap].
const (
	Sparse    = "sparse"
	Submodule = "submodule"
	LFS       = "lfs"
)

// Gap is a file or a submodule that git holds and the disk lacks.
type Gap struct {
	tree.File
	Cause string
}

// Checkout is one snapshot, compared with the disk.
type Checkout struct {
	Repo     tree.Repo
	Snapshot *tree.Snapshot
	// Gaps is sorted by path.
	Gaps []Gap
	// rewritten holds the files that git stores in another form than the disk has.
	rewritten map[string]bool
}

// Compare starts a process only in a repository whose attributes name a filter or an encoding.
func Compare(ctx context.Context, repo tree.Repo, snapshot *tree.Snapshot) (*Checkout, error) {
	c := &Checkout{Repo: repo, Snapshot: snapshot}
	inLFS, err := c.readAttributes(ctx)
	if err != nil {
		return nil, err
	}
	for _, file := range slices.Concat(snapshot.Files, snapshot.LeftOut) {
		switch {
		case file.Sparse:
			c.Gaps = append(c.Gaps, Gap{file, Sparse})
		case file.Submodule() && !c.checkedOut(file.Path):
			c.Gaps = append(c.Gaps, Gap{file, Submodule})
		case inLFS[file.Path] && pointedTo(c.path(file.Path)) != "":
			c.Gaps = append(c.Gaps, Gap{file, LFS})
		}
	}
	slices.SortFunc(c.Gaps, func(a, b Gap) int { return strings.Compare(a.Path, b.Path) })
	return c, nil
}

// Gap returns the gap at a path. Its cause is "" if the disk has the file.
func (c *Checkout) Gap(name string) Gap {
	i, found := slices.BinarySearchFunc(c.Gaps, name, func(gap Gap, name string) int { return strings.Compare(gap.Path, name) })
	if !found {
		return Gap{}
	}
	return c.Gaps[i]
}

// Rewritten reports whether git stores other content for a file than the disk has, as git-crypt makes it do.
func (c *Checkout) Rewritten(name string) bool { return c.rewritten[name] }

// FS returns the worktree's files, with those that a sparse checkout lacks read from git.
func (c *Checkout) FS(ctx context.Context) fs.FS {
	disk := os.DirFS(c.Repo.Root)
	if !slices.ContainsFunc(c.Gaps, func(gap Gap) bool { return gap.Cause == Sparse }) {
		return disk
	}
	return filledFS{checkout: c, disk: disk, head: c.Repo.FS(ctx, "HEAD")}
}

type filledFS struct {
	checkout   *Checkout
	disk, head fs.FS
}

func (f filledFS) Open(name string) (fs.File, error) {
	if f.checkout.Gap(name).Cause == Sparse {
		return f.head.Open(name)
	}
	return f.disk.Open(name)
}

func (c *Checkout) path(name string) string { return filepath.Join(c.Repo.Root, name) }
