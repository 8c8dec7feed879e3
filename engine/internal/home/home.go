// Package home is where a worktree's state lives: its state folder, its place
// in the user's own state, and the handle of its journal.
package home

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// Home is the state of one worktree. It is safe for concurrent use.
type Home struct {
	Repo tree.Repo
	// User is the worktree's folder in the user's own state, where "git clean -x"
	// does not reach. It is empty for a user who has no home folder.
	User string

	mu      sync.Mutex
	journal *journal.Journal
	// noted is when the journal's head was last noted.
	noted time.Time
}

// New returns the home of a worktree. It creates no file.
func New(repo tree.Repo) *Home {
	h := &Home{Repo: repo}
	h.User, _ = paths.UserState(paths.Worktrees, h.name()) // those who need the folder say that it is missing
	return h
}

// name stands for the worktree in the user's folders.
func (h *Home) name() string { return fmt.Sprintf("%.12x", sha256.Sum256([]byte(h.Repo.Root))) }

// Path returns a path in the worktree's state folder.
func (h *Home) Path(name ...string) string { return paths.InState(h.Repo.Root, name...) }

// PauseMarks returns the two places where a pause is marked. Either is enough, since one may lie on a read-only disk.
func (h *Home) PauseMarks() []string {
	marks := []string{h.Path(paths.PauseMark)}
	if mark, err := paths.UserState(paths.Pauses, h.name()); err == nil {
		marks = append(marks, mark)
	}
	return marks
}

// Create makes the state folder, which ignores itself so that the user's .gitignore needs no line.
func (h *Home) Create() error {
	ignore := h.Path(".gitignore")
	if info, err := os.Stat(ignore); err == nil && info.Size() > 0 {
		return nil
	}
	err := os.MkdirAll(h.Path(), 0o700)
	if err == nil {
		err = os.WriteFile(ignore, []byte("*\n"), 0o644)
	}
	if err != nil {
		return fmt.Errorf("create the state folder: %w", err)
	}
	return nil
}

// HasJournal reports whether anything was ever recorded here.
func (h *Home) HasJournal() bool {
	_, err := os.Stat(h.Path(paths.Journal))
	return !errors.Is(err, fs.ErrNotExist)
}

// Journal returns the worktree's journal, which it creates on first use. The home closes it.
func (h *Home) Journal(ctx context.Context) (*journal.Journal, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.journal != nil && h.journal.Current() {
		if time.Since(h.noted) > noteEvery {
			h.noteHead(ctx)
		}
		return h.journal, nil
	}
	_ = h.closeJournal() // its file is gone
	if err := h.Create(); err != nil {
		return nil, err
	}
	// The head is noted after the journal is made, so it is read before.
	noted, wasNoted := h.notedHead()
	info, missing := os.Stat(h.Path(paths.Journal))
	var err error
	if h.journal, err = journal.Open(ctx, h.Path(paths.Journal)); err != nil {
		return nil, err
	}
	if wasNoted {
		if err := h.recordLoss(ctx, noted, missing != nil || info.Size() == 0); err != nil {
			return nil, errors.Join(err, h.closeJournal())
		}
	}
	h.noteHead(ctx)
	watched.Note(h.name(), h.Repo.Root)
	return h.journal, nil
}

// Update runs one transaction on the journal.
func (h *Home) Update(ctx context.Context, durability journal.Durability, change func(*journal.Tx) error) error {
	j, err := h.Journal(ctx)
	if err != nil {
		return err
	}
	return j.Update(ctx, durability, change)
}

// Close releases the journal. A later use opens it again.
func (h *Home) Close() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.journal != nil && h.journal.Current() {
		h.noteHead(context.Background())
	}
	return h.closeJournal()
}

func (h *Home) closeJournal() error {
	if h.journal == nil {
		return nil
	}
	j := h.journal
	h.journal = nil
	return j.Close()
}
