package inputs

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// The roles of the repository's own files: as the change has them, and as they were before it.
const (
	SourceRole = "source"
	BaseRole   = "base"
)

// Under reports whether a file is in the gate's folder.
func (s Source) Under(name string) bool { return s.Dir == "" || strings.HasPrefix(name, s.Dir+"/") }

// Worktree returns the plain files of the gate's folder. Those that a sparse
// checkout lacks come from git. A submodule's files are not this repository's,
// and are returned as skipped.
func (s Source) Worktree(ctx context.Context, repo tree.Repo, snapshot *tree.Snapshot) (found []Input, skipped []string, err error) {
	var absent []tree.File
	for _, file := range snapshot.Files {
		switch {
		case !s.Under(file.Path):
		case file.Submodule():
			skipped = append(skipped, file.Path)
		case file.Regular() && file.Sparse:
			absent = append(absent, file)
		case file.Regular():
			found = append(found, Input{Path: file.Path, Role: SourceRole})
		}
	}
	// A goal or a report is no part of the tree, but could be committed all the same.
	for _, file := range snapshot.LeftOut {
		info, err := os.Lstat(filepath.Join(s.Root, file.Path))
		switch {
		case err != nil || !s.Under(file.Path) || file.Untracked && strings.HasPrefix(file.Path, paths.State+"/"):
		case file.Submodule():
			skipped = append(skipped, file.Path)
		case info.Mode().IsRegular():
			found = append(found, Input{Path: file.Path, Role: SourceRole})
		}
	}
	stored, err := s.Stored(ctx, repo, absent)
	return append(found, stored...), skipped, err
}

// Stored copies the gate's share of some files out of git.
func (s Source) Stored(ctx context.Context, repo tree.Repo, files []tree.File) ([]Input, error) {
	files = slices.DeleteFunc(slices.Clone(files), func(file tree.File) bool { return !s.Under(file.Path) || !file.Regular() })
	if len(files) == 0 {
		return nil, nil
	}
	folder, err := os.MkdirTemp(s.Scratch, "blobs-")
	if err != nil {
		return nil, err
	}
	var stored []Input
	err = repo.ReadBlobs(ctx, files, func(file tree.File, _ int64, content io.Reader) error {
		input := Input{Path: file.Path, Role: SourceRole, Commit: file.Commit, Folder: folder, Name: strconv.Itoa(len(stored))}
		stored = append(stored, input)
		return WriteFile(filepath.Join(folder, input.Name), content)
	})
	return stored, err
}

// Before returns each of some paths as it was in a commit. One that was not there is empty.
func (s Source) Before(ctx context.Context, repo tree.Repo, commit string, paths map[string]bool) ([]Input, error) {
	files, err := repo.Files(ctx, commit)
	if err != nil {
		return nil, err
	}
	before, err := s.Stored(ctx, repo, slices.DeleteFunc(files, func(file tree.File) bool { return !paths[file.Path] }))
	if err != nil {
		return nil, err
	}
	added := maps.Clone(paths)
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
