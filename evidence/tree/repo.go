// Package tree answers questions about a git worktree. It is the one package that runs git.
//
// Nothing here but [Repo.Restore] writes to the worktree, and git's hooks, file system monitor
// and external diff programs are never run. Paths are relative to the
// worktree's root, with forward slashes.
package tree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/internal/git"
)

// ErrNoRepository means that a folder is outside every git worktree.
var ErrNoRepository = errors.New("not in a git repository")

// Repo is one worktree. Its paths are absolute and hold no symbolic link.
type Repo struct {
	Root string
	// GitDir holds this worktree's HEAD and index.
	GitDir string
	// CommonDir holds the objects, refs and hooks. It differs from GitDir in a linked worktree.
	CommonDir string

	// foreign is how git is run in a submodule.
	foreign *git.Git
}

// Find returns the worktree that contains dir. It starts no process.
func Find(dir string) (Repo, error) {
	start, err := filepath.Abs(dir)
	if err == nil {
		start, err = filepath.EvalSymlinks(start)
	}
	if err != nil {
		return Repo{}, fmt.Errorf("find the repository: %w", err)
	}
	for root := start; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if linked, ok := pointer(gitDir, "gitdir: "); ok {
			gitDir = linked
		}
		if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err == nil {
			common, ok := pointer(filepath.Join(gitDir, "commondir"), "")
			if !ok {
				common = gitDir
			}
			return Repo{Root: root, GitDir: gitDir, CommonDir: common}, nil
		}
		if root == filepath.Dir(root) {
			return Repo{}, fmt.Errorf("%s is %w", start, ErrNoRepository)
		}
	}
}

// pointer reads one of git's one-line files that name a folder.
func pointer(file, prefix string) (string, bool) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	content, err := os.ReadFile(file)
	target, ok := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if err != nil || !ok {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(file), target)
	}
	target, err = filepath.EvalSymlinks(target)
	return target, err == nil
}

// Branch returns the branch that is checked out, or "" when HEAD is detached.
// It starts no process unless the repository keeps its refs in a reftable.
func (r Repo) Branch() string {
	head, _ := os.ReadFile(filepath.Join(r.GitDir, "HEAD"))
	branch, ok := strings.CutPrefix(strings.TrimSpace(string(head)), "ref: refs/heads/")
	if !ok {
		return ""
	}
	if branch == ".invalid" {
		return r.reftableBranch()
	}
	return branch
}

// Shallow reports whether the clone lacks part of its history.
func (r Repo) Shallow() bool {
	_, err := os.Stat(filepath.Join(r.CommonDir, "shallow"))
	return err == nil
}

func (r Repo) path(name string) string { return filepath.Join(r.Root, filepath.FromSlash(name)) }

// TempDir makes a temporary folder that is no part of any tree, even where TMPDIR lies in a worktree.
func TempDir(prefix string) (string, error) {
	dir, err := os.MkdirTemp("", prefix)
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return "", err
	}
	return dir, os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}
