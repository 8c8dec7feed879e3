package tree

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Restore gives files the content that they have in commit with patch applied, and
// removes those that are not there. With no paths it restores the files of the patch.
// It changes the worktree's files, but neither its index nor its history.
func (r Repo) Restore(ctx context.Context, commit string, patch []byte, paths ...string) ([]string, error) {
	scratch, err := os.MkdirTemp("", "uah-restore-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	g := r.git("GIT_INDEX_FILE="+filepath.Join(scratch, "index"), "GIT_OBJECT_DIRECTORY="+scratch,
		"GIT_ALTERNATE_OBJECT_DIRECTORIES="+quoted(filepath.Join(r.CommonDir, "objects")))
	patched, err := stage(ctx, g, commit, patch)
	if len(paths) == 0 {
		paths = patched
	}
	if err == nil {
		err = checkOut(ctx, g, paths)
	}
	if err != nil {
		return nil, fmt.Errorf("restore files: %w", err)
	}
	return paths, nil
}

// stage fills the index with a commit and a patch, and returns the paths of the patch.
func stage(ctx context.Context, g git.Git, commit string, patch []byte) ([]string, error) {
	commit, err := orEmpty(ctx, g, commit)
	if err != nil {
		return nil, err
	}
	if _, err := g.Run(ctx, nil, "read-tree", commit); err != nil || len(patch) == 0 {
		return nil, err
	}
	if _, err := g.Run(ctx, patch, "apply", "--cached", "--whitespace=nowarn"); err != nil {
		return nil, err
	}
	out, err := g.Run(ctx, nil, "diff-index", "--cached", "-z", "--name-only", "--no-renames", commit, "--")
	return git.Records(out), err
}

func checkOut(ctx context.Context, g git.Git, paths []string) error {
	files, err := index(ctx, g)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(g.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	var present []byte
	for _, name := range paths {
		if _, found := slices.BinarySearchFunc(files, name, func(f File, name string) int { return strings.Compare(f.Path, name) }); found {
			present = append(append(present, name...), 0)
		} else if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if present != nil {
		_, err = g.Run(ctx, present, "checkout-index", "--force", "-z", "--stdin")
	}
	return err
}
