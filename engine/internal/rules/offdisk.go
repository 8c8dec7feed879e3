package rules

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// Git can hold rules that the disk lacks. Those that a sparse checkout
// leaves out are read from HEAD, and a submodule that is not checked out is an error.

// ReadDir lists a folder as a whole checkout would have it.
func (w *watchedFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(struct{ fs.FS }{w}, name)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 && w.isSubmodule(name) {
		return nil, fmt.Errorf("%s is a submodule that is not checked out, so its rules cannot be read\nnext: git submodule update --init %[1]s", name)
	}
	for _, file := range w.offDisk(name) {
		child, _, _ := strings.Cut(strings.TrimPrefix(file, name+"/"), "/")
		if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == child }) {
			continue
		}
		info, err := fs.Stat(w.committed(), path.Join(name, child))
		if errors.Is(err, fs.ErrNotExist) {
			err = errors.New("it is in no commit, and a sparse checkout leaves it off the disk")
		}
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", file, err)
		}
		entries = append(entries, fs.FileInfoToDirEntry(info))
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, nil
}

func (w *watchedFiles) committed() fs.FS { return w.repo.FS(context.Background(), "HEAD") }

// offDisk lists the files at or below a name that a sparse checkout leaves out.
// If git cannot say, it lists the name itself, so that reading it meets git's error.
func (w *watchedFiles) offDisk(name string) []string {
	if !fs.ValidPath(name) || w.watch(git.SparsePatterns(w.repo.GitDir)) == nil {
		return nil
	}
	w.watch(filepath.Join(w.repo.GitDir, "index"))
	files, err := git.Git{Root: w.repo.Root}.OffDisk(context.Background(), name)
	if err != nil {
		return []string{name}
	}
	return files
}

func (w *watchedFiles) isSubmodule(name string) bool {
	if !fs.ValidPath(name) {
		return false
	}
	entry, _ := git.Git{Root: w.repo.Root}.Line(context.Background(), "ls-files", "--stage", "--", ":(literal)"+name)
	return strings.HasPrefix(entry, "160000 ")
}
