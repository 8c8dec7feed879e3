package inputs

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// The roles of the repository's own files: as the change has them, and as they were before it.
const (
	SourceRole = "source"
	BaseRole   = "base"
)

// Under reports whether a file is in the gate's folder.
func (s Source) Under(name string) bool { return s.Dir == "" || strings.HasPrefix(name, s.Dir+"/") }

// Worktree returns the plain files of the gate's folder, as a push would publish them. So those that
// the disk lacks, or that a filter rewrites, come from git. Submodules are returned
// beside them, whatever their folder.
func (s Source) Worktree(ctx context.Context) (found []Input, submodules []tree.File, err error) {
	// A goal or a report is no part of the tree, but could be committed all the same.
	leftOut := slices.DeleteFunc(slices.Clone(s.Checkout.Snapshot.LeftOut), func(file tree.File) bool {
		if file.Sparse {
			return false
		}
		info, err := os.Lstat(filepath.Join(s.Root, file.Path))
		return err != nil || !file.Submodule() && !info.Mode().IsRegular() || file.Untracked && strings.HasPrefix(file.Path, paths.State+"/")
	})
	var fromGit []tree.File
	for i, file := range slices.Concat(s.Files, leftOut) {
		input := Input{Path: file.Path, Role: SourceRole}
		switch {
		case file.Submodule():
			submodules = append(submodules, file)
		case !s.Under(file.Path):
		case file.Sparse || s.Checkout.Rewritten(file.Path):
			fromGit = append(fromGit, file)
		case s.Checkout.Gap(file.Path).Cause == checkout.LFS:
			input, _ = s.followPointer(input) // The plugin lists a pointer as not scanned.
			found = append(found, input)
		case file.Regular() || i >= len(s.Files):
			found = append(found, input)
		}
	}
	stored, err := s.Stored(ctx, fromGit)
	return append(found, stored...), submodules, err
}

// Before returns each of some paths as it was in a commit. One that was not there is empty.
func (s Source) Before(ctx context.Context, commit string, names map[string]bool) ([]Input, error) {
	files, err := s.Checkout.Repo.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	before, err := s.Stored(ctx, slices.DeleteFunc(files, func(file tree.File) bool { return !names[file.Path] }))
	if err != nil {
		return nil, err
	}
	added := maps.Clone(names)
	for i, file := range before {
		before[i].Role = BaseRole
		delete(added, file.Path)
	}
	empty, err := s.Copy("", BaseRole, strings.NewReader(""))
	for name := range added {
		empty.Path = name
		before = append(before, empty)
	}
	return before, err
}

// Copy keeps content in the scratch folder, for a plugin to read under the given path.
func (s Source) Copy(name, role string, content io.Reader) (Input, error) {
	folder, err := os.MkdirTemp(s.Scratch, "copy-")
	if err != nil {
		return Input{}, err
	}
	return Input{Path: name, Role: role, Folder: folder, Name: "0"}, WriteFile(filepath.Join(folder, "0"), content)
}

// WriteFile copies content to a file that only the user can read.
func WriteFile(name string, content io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Unseen returns the versions in history that are not the worktree's, each once.
func Unseen(history, worktree []tree.File) []tree.File {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(history, func(file tree.File) bool {
		i, found := slices.BinarySearchFunc(worktree, file.Path, byPath)
		key := [2]string{file.Path, file.Blob}
		repeated := seen[key] || found && worktree[i].Blob == file.Blob
		seen[key] = true
		return repeated
	})
}
