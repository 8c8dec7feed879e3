package server

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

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
	kept, _ := consulted.LoadOrStore(repo, &engine.Worktree{Repo: repo})
	w := kept.(*engine.Worktree)
	if rules, err := w.Rules(); err == nil {
		return rules.Profile.Confines()
	}
	profile, err := w.Profile() // it may be only the goal that is broken
	return err != nil || profile.Confines()
}

// consulted holds the worktrees whose profiles a server has looked at. Each reads its rules again only once they change, and opens no journal.
var consulted sync.Map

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
