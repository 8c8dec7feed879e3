package server

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// confinedOrigin returns the worktree that an agent came from, if that confines its commands and the agent must stay under it.
// A script can make a repository with any profile, so going there must not end the confinement.
// Only a linked worktree that git knows of, and that confines too, is a place of work in its own right.
func confinedOrigin(here tree.Repo, origins ...string) (tree.Repo, bool) {
	for _, dir := range origins {
		if dir == here.Root {
			break
		}
		origin, found := find(dir)
		if !found || origin == here || !hasRules(origin) || !confines(origin) {
			continue
		}
		return origin, here.CommonDir != origin.CommonDir || !isKnownToGit(here) || !confines(here)
	}
	return tree.Repo{}, false
}

// confines takes rules that cannot be read for strict ones. Calls under them are blocked.
func confines(repo tree.Repo) bool {
	w := &engine.Worktree{Repo: repo}
	defer w.Close()
	profile, err := w.Profile()
	return err != nil || profile.Confines()
}

// isKnownToGit asks the side that plans protect, since any script can write a .git file that points there.
func isKnownToGit(repo tree.Repo) bool {
	own := filepath.Join(repo.Root, ".git")
	if repo.GitDir == repo.CommonDir {
		return own == repo.GitDir
	}
	text, _ := os.ReadFile(filepath.Join(repo.GitDir, "gitdir")) // with none, it is unknown
	back := strings.TrimSpace(string(text))
	back, _ = filepath.EvalSymlinks(absolute(repo.GitDir, back))
	return back == own && filepath.Dir(repo.GitDir) == filepath.Join(repo.CommonDir, "worktrees")
}
