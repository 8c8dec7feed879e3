// Package engine decides what an agent may do in a worktree, and carries its work through the cycle.
//
// Go gathers the facts, Rego decides, and the journal remembers. A refusal is a
// value; an error means that nothing could be decided. Neither is a pass.
//
// This package only forwards. docs/architecture.md describes the packages below it.
package engine

import (
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Worktree is one checkout with its goal, rules and journal. It is safe for
// concurrent use, and may be kept open: it notices when its files change.
type Worktree struct {
	Repo tree.Repo

	once  sync.Once
	built rooms
}

// rooms are the parts of the engine. Each is handed only those above it in this list.
type rooms struct {
	home     *home.Home
	rules    *rules.Loader
	cycle    *cycle.Machine
	sessions *session.Sessions
	calls    *call.Decider
}

// rooms builds them on first use, since a caller may make a Worktree from its Repo alone.
func (w *Worktree) rooms() *rooms {
	w.once.Do(func() {
		r := &w.built
		r.home = home.New(w.Repo)
		r.rules = rules.NewLoader(r.home)
		r.cycle = cycle.New(r.home, r.rules)
		r.sessions = &session.Sessions{Home: r.home, Rules: r.rules, Cycle: r.cycle}
		r.calls = &call.Decider{Home: r.home, Rules: r.rules, Cycle: r.cycle, Sessions: r.sessions}
	})
	return &w.built
}

// Open returns the worktree that holds dir. It reads no rule and creates no file.
func Open(dir string) (*Worktree, error) {
	repo, err := tree.Find(dir)
	if err != nil {
		return nil, err
	}
	return &Worktree{Repo: repo}, nil
}

// Close releases the journal.
func (w *Worktree) Close() error { return w.rooms().home.Close() }

// UserStateDir is the folder for what uah must remember outside any worktree.
func UserStateDir() (string, error) { return paths.UserState() }
