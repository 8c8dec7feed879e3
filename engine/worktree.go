// Package engine decides what an agent may do in a worktree, and carries its work through the cycle.
//
// Go gathers the facts, Rego decides, and the journal remembers. A refusal is a
// value; an error means that nothing could be decided. Neither is a pass.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

const (
	stateDir    = ".agentic-cycle"
	journalFile = "journal.db"
)

// Worktree is one checkout with its goal, rules and journal. It is safe for
// concurrent use, and may be kept open: it notices when its files change.
type Worktree struct {
	Repo tree.Repo

	rulesMu sync.Mutex
	rules   *governed
	watched *watchedFiles

	journalMu sync.Mutex
	journal   *journal.Journal

	cycleOnce sync.Once
	cycle     *cycle.Machine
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
func (w *Worktree) Close() error {
	w.journalMu.Lock()
	defer w.journalMu.Unlock()
	return w.closeJournal()
}

func (w *Worktree) closeJournal() error {
	if w.journal == nil {
		return nil
	}
	j := w.journal
	w.journal = nil
	return j.Close()
}

// HasJournal reports whether anything was ever recorded here.
func (w *Worktree) HasJournal() bool {
	_, err := os.Stat(w.statePath(journalFile))
	return !errors.Is(err, fs.ErrNotExist)
}

// Journal returns the worktree's journal, which it creates on first use. The worktree closes it.
func (w *Worktree) Journal(ctx context.Context) (*journal.Journal, error) {
	w.journalMu.Lock()
	defer w.journalMu.Unlock()
	if w.journal != nil && w.journal.Current() {
		return w.journal, nil
	}
	_ = w.closeJournal() // its file is gone
	if err := w.makeStateDir(); err != nil {
		return nil, err
	}
	var err error
	w.journal, err = journal.Open(ctx, w.statePath(journalFile))
	return w.journal, err
}

func (w *Worktree) statePath(name ...string) string {
	return filepath.Join(w.Repo.Root, stateDir, filepath.Join(name...))
}

// makeStateDir makes the folder ignore itself, so that the user's .gitignore needs no line.
func (w *Worktree) makeStateDir() error {
	ignore := w.statePath(".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	err := os.MkdirAll(w.statePath(), 0o700)
	if err == nil {
		err = os.WriteFile(ignore, []byte("*\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("create the state folder: %w", err)
	}
	return nil
}
