// Package records signs, for each commit, which of its lines a session wrote.
//
// It takes nothing from whoever starts it. The commits come from git's reflog, the lines
// from undo's snapshots and the rest from the journal, so it can catch up at any later time.
package records

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/provenance"
)

// progress is how far a worktree's commits have been looked at.
type progress struct {
	// Reflog is when git had last added to the reflog.
	Reflog time.Time `json:"reflog"`
	Done   []string  `json:"done"`
}

func statePath(of, extension string) (string, error) {
	return paths.UserState(paths.Records, fmt.Sprintf("%.12x%s", sha256.Sum256([]byte(of)), extension))
}

func loadProgress(repo tree.Repo) (p progress, found bool) {
	file, _ := statePath(repo.Root, ".json") // with no home folder there are no snapshots either
	text, _ := os.ReadFile(file)
	return p, json.Unmarshal(text, &p) == nil
}

func (p progress) save(repo tree.Repo) error {
	file, err := statePath(repo.Root, ".json")
	if err != nil {
		return err
	}
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return maybe.WriteFile(file, text, 0o600)
}

// since returns when recording began in a worktree: that takes "uah init", and a session's first change.
func since(repo tree.Repo) (time.Time, bool) {
	_, shared := os.Stat(filepath.Join(repo.Root, cue.Dir, "install.json"))
	_, own := os.Stat(filepath.Join(repo.CommonDir, "uah", "install.json"))
	if shared != nil && own != nil {
		return time.Time{}, false
	}
	return undo.Of(repo).Began()
}

func reflogTime(repo tree.Repo) time.Time {
	info, err := os.Stat(filepath.Join(repo.GitDir, "logs", "HEAD"))
	if err != nil {
		info, err = os.Stat(filepath.Join(repo.GitDir, "reftable", "tables.list"))
	}
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// worktrees lists the repository's checkouts, since a session may commit in any.
func worktrees(h *home.Home) []tree.Repo {
	repos := []tree.Repo{h.Repo}
	for _, other := range h.Worktrees() {
		if repo, linked := other.Open(); linked && repo != h.Repo {
			repos = append(repos, repo)
		}
	}
	return repos
}

// Due reports whether HEAD has moved since [Write] last ran. It starts no process.
func Due(h *home.Home) bool {
	return slices.ContainsFunc(worktrees(h), func(repo tree.Repo) bool {
		began, on := since(repo)
		moved := reflogTime(repo)
		if !on || moved.Before(began) {
			return false
		}
		p, _ := loadProgress(repo)
		return !moved.Equal(p.Reflog)
	})
}

// locked runs work while no other process of uah changes the repository's notes.
func locked(ctx context.Context, repo tree.Repo, work func() error) error {
	file, err := statePath(repo.CommonDir, ".lock")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(file), 0o700)
	}
	if err != nil {
		return err
	}
	lock := flock.New(file)
	defer lock.Close()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", file, err)
	}
	return work()
}

// Write records the commits that have not been looked at yet, and returns how many held a session's work.
func Write(ctx context.Context, h *home.Home) (count int, err error) {
	for _, repo := range worktrees(h) {
		if _, on := since(repo); on {
			err = errors.Join(err, locked(ctx, repo, func() error {
				written, err := catchUp(ctx, repo)
				count += written
				return err
			}))
		}
	}
	if err != nil {
		err = fmt.Errorf("record who wrote the latest commits: %w", err)
	}
	return count, err
}

func catchUp(ctx context.Context, repo tree.Repo) (int, error) {
	p, resumed := loadProgress(repo)
	p.Reflog = reflogTime(repo)
	log, err := readReflog(ctx, repo)
	if err != nil {
		return 0, err
	}
	made := log.made()
	p.Done = slices.DeleteFunc(p.Done, func(id string) bool { return !slices.Contains(made, id) })
	pending := slices.DeleteFunc(made, func(id string) bool { return slices.Contains(p.Done, id) })
	if len(pending) == 0 {
		return 0, p.save(repo)
	}
	lines, awaited, err := sealAll(ctx, repo, log, pending, resumed)
	if err == nil {
		err = provenance.Append(ctx, repo.Root, lines)
	}
	if err != nil {
		return 0, errors.Join(err, p.save(repo)) // they are tried again with the next commit
	}
	// A result that has yet to come may show that a change was the session's.
	p.Done = append(p.Done, slices.DeleteFunc(pending, func(id string) bool { return awaited && lines[id] == nil })...)
	return len(lines), p.save(repo)
}

// sealAll returns the signed records of those commits that hold a session's work.
func sealAll(ctx context.Context, repo tree.Repo, log reflog, ids []string, resumed bool) (lines map[string][][]byte, awaited bool, err error) {
	commits, err := provenance.List(ctx, repo.Root, []string{"--no-walk=unsorted", "--diff-merges=first-parent"}, ids...)
	if err != nil {
		return nil, false, err
	}
	t := &tracer{store: undo.Of(repo), log: log}
	if t.writes, awaited, err = t.store.Writes(ctx); err != nil {
		return nil, false, err
	}
	if t.blobs, err = provenance.OpenBlobs(ctx, repo.Root); err != nil {
		return nil, false, err
	}
	defer t.blobs.Close()
	facts := newFacts(repo, t.writes)
	defer facts.close()
	began, _ := t.store.Began()
	var records []provenance.Record
	for i, commit := range commits {
		// The first run also meets the commits from before any session.
		if !resumed && i > 0 && commit.Time.Before(began.Truncate(time.Second)) {
			continue
		}
		work, err := t.work(ctx, commit)
		if err != nil {
			return nil, false, err
		}
		for session, files := range work {
			record, err := facts.record(ctx, session, commit)
			if err != nil {
				return nil, false, err
			}
			record.Files = files
			records = append(records, record)
		}
	}
	lines, err = seal(ctx, records)
	return lines, awaited, err
}

func seal(ctx context.Context, records []provenance.Record) (map[string][][]byte, error) {
	if len(records) == 0 {
		return nil, nil
	}
	key, _, err := sign.OpenDefault(ctx, nil)
	if err != nil {
		return nil, err
	}
	lines := map[string][][]byte{}
	for _, record := range records {
		line, err := provenance.Seal(record, key.Public.Fingerprint(), func(message []byte) ([]byte, error) { return key.Sign(ctx, message) })
		if err != nil {
			return nil, err
		}
		lines[record.Commit] = append(lines[record.Commit], line)
	}
	return lines, nil
}
