package home

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// MainWorktree is the id of a repository's main worktree. No linked one can have it.
const MainWorktree = "."

// Worktree is one of a repository's checkouts, as git lists it.
type Worktree struct {
	// ID is git's name for it.
	ID   string
	Root string

	gitDir string
}

// Worktrees lists the repository's checkouts, this one among them. It is nil where none is linked.
// It reads git's side of each link, which plans protect: any script can write a .git file that points here.
func (h *Home) Worktrees() (all []Worktree) {
	common := h.Repo.CommonDir
	entries, _ := os.ReadDir(filepath.Join(common, "worktrees")) // most repositories have no such folder
	for _, entry := range entries {
		gitDir := filepath.Join(common, "worktrees", entry.Name())
		text, err := os.ReadFile(filepath.Join(gitDir, "gitdir"))
		if err != nil {
			continue
		}
		link := strings.TrimRight(string(text), "\r\n")
		if !filepath.IsAbs(link) {
			link = filepath.Join(gitDir, link)
		}
		all = append(all, Worktree{entry.Name(), filepath.Dir(link), gitDir})
	}
	if all != nil && h.Repo.GitDir == common {
		return append(all, Worktree{MainWorktree, h.Repo.Root, common})
	} else if all != nil && filepath.Base(common) == ".git" {
		return append(all, Worktree{MainWorktree, filepath.Dir(common), common})
	}
	return all
}

// Open returns false for a worktree that is gone, or that no longer links back.
func (w Worktree) Open() (tree.Repo, bool) {
	repo, err := tree.Find(w.Root)
	return repo, err == nil && repo.Root == w.Root && repo.GitDir == w.gitDir
}

// WorktreeID returns git's name for a checkout.
func WorktreeID(repo tree.Repo) string {
	if repo.GitDir == repo.CommonDir {
		return MainWorktree
	}
	return filepath.Base(repo.GitDir)
}

// NoteOrigin notes that a session which began in another worktree is at work in this one.
func (h *Home) NoteOrigin(origin tree.Repo) {
	file := filepath.Join(h.User, paths.Origin)
	if was, _ := os.ReadFile(file); h.User != "" && string(was) != origin.Root && os.MkdirAll(h.User, 0o700) == nil {
		_ = os.WriteFile(file, []byte(origin.Root), 0o600) // without it, the stop sees no check of this worktree
	}
}

// Origin returns the worktree whose session was last at work in this one, if there is one.
func (h *Home) Origin() (tree.Repo, bool) {
	root, err := os.ReadFile(filepath.Join(h.User, paths.Origin))
	if err != nil || h.User == "" || !filepath.IsAbs(string(root)) {
		return tree.Repo{}, false
	}
	origin, err := tree.Find(string(root))
	return origin, err == nil && origin.Root == string(root) && origin != h.Repo && origin.CommonDir == h.Repo.CommonDir && New(origin).HasJournal()
}
