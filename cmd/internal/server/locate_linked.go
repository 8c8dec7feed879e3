package server

import (
	"context"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/own"
)

// locateLinked picks the rules for an agent that has gone from one checkout of a repository to another.
// It returns false for any other agent.
func locateLinked(e runtimes.Event, here tree.Repo, project, recalled string) (tree.Repo, bool) {
	if here.Root == "" {
		return here, false
	}
	var origins []string
	if len(e.Roots) < 2 { // each root of a workspace is a project in its own right
		origins = append(origins, recalled)
	}
	if e.Stage != runtimes.Start { // a new session begins where it is
		origins = append(origins, project, e.Project)
	}
	origin, found := originBeside(here, origins)
	if !found && here.GitDir == here.CommonDir && len(origins) > 0 && origins[0] != here.Root && !hasRules(here) {
		// A submodule, or a clone made on the way, goes with the worktree around it.
		if outer, ok := find(filepath.Dir(here.Root)); ok {
			here = outer
			origin, found = originBeside(outer, origins)
		}
	}
	if !found {
		return tree.Repo{}, false
	}
	noteOf(e).keep(origin)
	if staysUnder(origin, here) {
		return origin, true
	}
	return here, true
}

// originBeside returns the worktree where the session began, if that is another checkout of the same repository.
func originBeside(here tree.Repo, origins []string) (tree.Repo, bool) {
	for _, dir := range origins {
		if dir == here.Root {
			break
		}
		origin, found := find(dir)
		if found && origin.CommonDir == here.CommonDir {
			return origin, origin != here
		}
		if found && hasRules(origin) && confines(origin) {
			break // no other repository's worktree is a way out of that
		}
	}
	return tree.Repo{}, false
}

// staysUnder is true unless the other worktree has work of its own. Under confinement, a script could
// have made that, so a session that has a goal keeps it even there, and none moves to looser rules.
func staysUnder(origin, here tree.Repo) bool {
	w := &engine.Worktree{Repo: origin}
	defer w.Close()
	if w.Own(own.Key{}).Reaches(context.Background(), here) {
		return true
	}
	if !hasRules(origin) || !confines(origin) {
		return false
	}
	rules, err := w.RulesInForce(context.Background())
	return err != nil || rules.Goal != nil || !isKnownToGit(here) || !confines(here)
}
