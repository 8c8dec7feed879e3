// Package workcopy makes a scratch copy of a worktree, for commands that must not be able to touch the real one.
package workcopy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
)

// Treatment is how a file gets into the copy.
type Treatment uint8

// The treatments.
const (
	// Omit leaves a file or folder out.
	Omit Treatment = iota
	// Duplicate gives the copy a file of its own.
	Duplicate
	// Share links to the same file where the file system can. It is for bulk that commands may change anyway, such as node_modules.
	Share
)

// Copy is a scratch copy.
type Copy struct {
	Root     string
	original string
	// seen is each tracked file as the last look at the copy found it.
	seen map[string]fs.FileInfo
}

// Make copies the worktree to root. treat is asked about each file and folder, by its path from the worktree's root.
// The copy has a .git of its own, with the same history and none of the configuration.
func Make(ctx context.Context, repo tree.Repo, files []tree.File, root string, treat func(name string) Treatment) (*Copy, error) {
	c := &Copy{Root: root, original: repo.Root, seen: map[string]fs.FileInfo{}}
	repositories := []string{"."}
	err := fs.WalkDir(os.DirFS(repo.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist):
			return nil // The command could not have read it either.
		case err != nil:
			return err
		case name == ".":
			return os.MkdirAll(root, 0o700)
		}
		treatment := treat(name)
		if entry.Name() == ".git" {
			if treatment = Omit; isSubmodule(files, filepath.Dir(name)) {
				repositories = append(repositories, filepath.Dir(name))
			}
		}
		if treatment == Omit && entry.IsDir() {
			return fs.SkipDir
		}
		return c.add(name, entry, treatment)
	})
	for _, dir := range repositories {
		if err == nil {
			err = mirrorRepository(ctx, filepath.Join(repo.Root, dir), filepath.Join(root, dir))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("copy the worktree for its commands: %w", err)
	}
	for _, file := range files {
		if info, err := os.Lstat(filepath.Join(root, file.Path)); err == nil && !file.Untracked && !file.Submodule() {
			c.seen[file.Path] = info
		}
	}
	return c, nil
}

func isSubmodule(files []tree.File, dir string) bool {
	return slices.ContainsFunc(files, func(file tree.File) bool { return file.Submodule() && !file.Untracked && file.Path == dir })
}

func (c *Copy) add(name string, entry fs.DirEntry, treatment Treatment) error {
	from, to := filepath.Join(c.original, name), filepath.Join(c.Root, name)
	switch {
	case treatment == Omit:
		return nil
	case entry.IsDir():
		return os.Mkdir(to, 0o755)
	case entry.Type() == fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		if rest, inside := strings.CutPrefix(target, c.original+"/"); inside {
			target = filepath.Join(c.Root, rest)
		}
		return os.Symlink(target, to)
	case !entry.Type().IsRegular():
		return nil
	}
	return copyFile(from, to, treatment)
}

// copyFile passes over a file that is gone or cannot be read. It keeps the time, by which build tools tell what is up to date.
func copyFile(from, to string, treatment Treatment) error {
	source, err := openExactly(from)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer source.Close()
	if treatment == Share && link(source, to) == nil {
		return nil
	}
	info, err := source.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close(), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// Changed lists the tracked files that have come to differ from the worktree's since the last call.
// It does not ask git, because a command can rewrite the copy's git configuration.
func (c *Copy) Changed() []string {
	var changed []string
	for name, before := range c.seen {
		now, err := os.Lstat(filepath.Join(c.Root, name))
		if err == nil && os.SameFile(before, now) && now.Mode() == before.Mode() && now.Size() == before.Size() && now.ModTime().Equal(before.ModTime()) {
			continue
		}
		if err != nil || now.Mode().Type() != before.Mode().Type() || now.Mode()&0o100 != before.Mode()&0o100 || !c.sameContent(name, now) {
			changed = append(changed, name)
			delete(c.seen, name)
		}
	}
	return changed
}

func (c *Copy) sameContent(name string, now fs.FileInfo) bool {
	read := os.ReadFile
	if now.Mode().Type() == fs.ModeSymlink {
		read = func(name string) ([]byte, error) {
			target, err := os.Readlink(name)
			return []byte(target), err
		}
	}
	original, err := read(filepath.Join(c.original, name))
	if err != nil || int64(len(original)) != now.Size() {
		return false
	}
	copied, err := read(filepath.Join(c.Root, name))
	return err == nil && bytes.Equal(original, copied)
}

// Remove deletes a folder, even where a command has left folders that cannot be written, as Go's module cache does.
func Remove(folder string) error {
	if os.RemoveAll(folder) == nil {
		return nil
	}
	_ = filepath.WalkDir(folder, func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700) // RemoveAll reports what is still in the way.
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// Return copies a file from the copy at root to the same place in the worktree.
func Return(root string, worktree *os.Root, name string) error {
	source, err := os.OpenInRoot(root, name)
	if err != nil {
		return err
	}
	defer source.Close()
	// The old file may be one that the copy shares, so it is replaced and not rewritten.
	if err := worktree.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := worktree.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	target, err := worktree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
