package session

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/internal/own"
)

// worktreeFolds hold a visit for each worktree that a session has worked in, besides the one where it began.
const worktreeFolds = "session-worktree/"

// visit is a worktree as a session found it.
type visit struct {
	Root string `json:"root"`
	ID   string `json:"id"`
	// Added tells it from another that had the same path. It is 0, and there is no start,
	// if the session worked in it on the very line that added it.
	Added int64  `json:"added,omitempty"`
	Start Start  `json:"start"`
	Marks []byte `json:"marks,omitempty"`
}

// addedAt relies on a file that git writes once, when it adds a worktree. A main worktree has none.
func addedAt(repo tree.Repo) int64 {
	info, err := os.Stat(filepath.Join(repo.GitDir, "commondir"))
	if err != nil {
		return -1
	}
	return info.ModTime().UnixNano()
}

func (v visit) isOf(repo tree.Repo) bool { return v.Added == 0 || v.Added == addedAt(repo) }

// Enter records what a session finds in another worktree, before its first change there.
// The repo is the zero value if the call has yet to add it.
func (s *Sessions) Enter(ctx context.Context, from Caller, root string, repo tree.Repo) {
	home.New(tree.Repo{Root: root}).NoteOrigin(s.Home.Repo)
	j, err := s.Home.Journal(ctx)
	if err != nil || from.Session == "" {
		return // the call cannot be recorded either
	}
	name := foldName(worktreeFolds, from.Session) + home.Digest([]byte(root))[:24]
	isKnown := func(r journal.Reader) bool {
		var was visit
		stored, _ := r.Fold(ctx, name, own.Key{})
		return json.Unmarshal(stored, &was) == nil && repo.Root != "" && was.isOf(repo)
	}
	if isKnown(j.Reader) {
		return
	}
	v := visit{Root: root, ID: filepath.Base(root)}
	if repo.Root != "" {
		v.ID = home.WorktreeID(repo)
		// If it cannot be looked at, all that has happened in it counts as the session's.
		if start, err := s.look(ctx, repo); err == nil {
			v.Added, v.Start, v.Marks = addedAt(repo), start.Start, start.marks()
		}
	}
	encoded, _ := json.Marshal(v) // only text and numbers
	_ = j.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		if isKnown(tx.Reader) {
			return nil // a subagent beside this one was first
		}
		return tx.KeepFold(ctx, name, encoded, own.Key{})
	})
}

// KeepCreated remembers files, by their absolute paths, that a session has made in other worktrees than its own.
func KeepCreated(ctx context.Context, tx *journal.Tx, id string, files []string) error {
	if id == "" {
		return nil
	}
	for _, file := range files[:min(len(files), maxFilesOfCall)] {
		if err := tx.KeepFold(ctx, foldName(fileFolds, id)+file, []byte(created), own.Key{}); err != nil {
			return err
		}
	}
	return nil
}

// visits lists the other worktrees that a session has worked in, by path. Some may be gone.
func visits(ctx context.Context, r journal.Reader, id string) (all []visit, err error) {
	stored, err := r.Folds(ctx, foldName(worktreeFolds, id), own.Key{})
	for _, encoded := range stored {
		var v visit
		if err := json.Unmarshal(encoded, &v); err != nil {
			return nil, fmt.Errorf("read the worktrees of a session: %w", err)
		}
		all = append(all, v)
	}
	slices.SortFunc(all, func(a, b visit) int { return cmp.Compare(a.Root, b.Root) })
	return all, err
}

// open returns the visited worktree, unless it is gone or another has taken its place.
func (s *Sessions) open(v visit) (tree.Repo, bool) {
	repo, err := tree.Find(v.Root)
	return repo, err == nil && repo.Root == v.Root && repo.CommonDir == s.Home.Repo.CommonDir && v.isOf(repo)
}

// beginning starts a worktree that was never looked at from the commit where git began it.
func (v visit) beginning(ctx context.Context, repo tree.Repo) beginning {
	b := beginning{Start: v.Start, inherited: markSet(v.Marks)}
	if v.Added == 0 {
		b.unrecorded = true
		log, _ := git.Git{Root: repo.Root}.Line(ctx, "rev-list", "--walk-reflogs", "HEAD", "--")
		b.Commit = log[strings.LastIndexByte(log, '\n')+1:]
		b.lost = b.Commit == ""
	}
	return b
}

// Stores returns the snapshots of this worktree, and of each other that its sessions may have changed.
func (s *Sessions) Stores() []undo.Store {
	stores := []undo.Store{undo.Of(s.Home.Repo)}
	for _, other := range s.Home.Worktrees() {
		if other.Root == s.Home.Repo.Root {
			continue
		}
		// Opening a worktree takes longer than finding that it has no store.
		if _, err := os.Stat(undo.Of(tree.Repo{Root: other.Root}).Dir); err != nil {
			continue
		}
		if repo, linked := other.Open(); linked {
			stores = append(stores, undo.Of(repo))
		}
	}
	return stores
}
