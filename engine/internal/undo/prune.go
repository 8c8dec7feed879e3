package undo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// liveFor is how long a session that has not said goodbye is taken to be live after its last change.
	liveFor = day
	// pruneAtMost keeps a store that live sessions have filled from being counted at every call.
	pruneAtMost = time.Minute
)

// pruneIfDue prunes once a day, and whenever the store has outgrown its cap.
func (u update) pruneIfDue(ctx context.Context) error {
	since := u.clock().Sub(u.Pruned)
	switch {
	case u.Pruned.IsZero():
		u.Pruned = u.clock() // the store is new
	case since > day || since > pruneAtMost && u.Used > u.Limits.MaxSizeMB*megabyte:
		u.Pruned = u.clock()
		u.pruneIdleStores(ctx)
		return u.prune()
	}
	return nil
}

// stored is one session's log, and the objects that it needs.
type stored struct {
	file    string
	size    int64
	last    time.Time
	live    bool
	objects []string
}

// prune drops whole sessions, oldest first, that are past the age or that the size leaves no room for.
// Then it removes every object that nothing needs.
func (u update) prune() error {
	sessions, err := u.storedSessions()
	if err != nil {
		return err
	}
	sizes, err := fileSizes(u.path(objectsDir))
	if err != nil {
		return err
	}
	needs, used := map[string]int{}, int64(0)
	count := func(ids []string, by int) {
		for _, id := range ids {
			if needs[id] += by; needs[id] == max(by, 0) {
				used += int64(by) * sizes[id]
			}
		}
	}
	count(u.neededNow(), 1)
	for _, session := range sessions {
		count(session.objects, 1)
		used += session.size
	}
	var errs []error
	for _, session := range sessions {
		old := u.clock().Sub(session.last) > time.Duration(u.Limits.MaxDays)*day
		if !session.live && (old || used > u.Limits.MaxSizeMB*megabyte) {
			if err := os.Remove(session.file); err != nil {
				return err
			}
			count(session.objects, -1)
			used -= session.size
		}
	}
	for id := range sizes {
		if needs[id] == 0 {
			errs = append(errs, os.Remove(u.path(objectsDir, id)))
		}
	}
	u.Used = used
	// Under the lock, whatever is in the temp folder was left by a process that was killed.
	return errors.Join(append(errs, empty(u.path(tempDir)))...)
}

// neededNow lists the objects of the listing, of the open edits and of the cycle's checkpoints.
func (u update) neededNow() []string {
	pinned, _ := os.ReadFile(u.path(pinnedFile)) // there may be no cycle
	ids := strings.Fields(string(pinned))
	u.loadListing().root.each("", func(_ Path, e *entry) { ids = append(ids, e.id) })
	for _, call := range u.Open {
		for _, version := range call.Seen {
			ids = append(ids, version.ID)
		}
	}
	for _, version := range u.Edited {
		ids = append(ids, version.ID)
	}
	return ids
}

// storedSessions returns the oldest first.
func (u update) storedSessions() ([]stored, error) {
	sizes, err := fileSizes(u.path(sessionsDir))
	if err != nil {
		return nil, err
	}
	var sessions []stored
	for name, size := range sizes {
		session := stored{file: u.path(sessionsDir, name), size: size}
		records, err := readLog(session.file)
		if err != nil {
			return nil, err
		}
		for _, r := range records {
			if session.live = !r.Ended; len(r.Points) > 0 {
				session.last = r.Points[0].Time
			}
			for _, change := range r.Changes {
				session.objects = append(session.objects, change.Before.ID, change.After.ID)
			}
		}
		session.live = session.live && u.clock().Sub(session.last) < liveFor || slices.ContainsFunc(u.Open, func(call *openCall) bool {
			return u.logFile(call.Session) == session.file && u.clock().Sub(call.Time) < liveFor
		})
		sessions = append(sessions, session)
	}
	slices.SortFunc(sessions, func(a, b stored) int { return a.last.Compare(b.last) })
	return sessions, nil
}

// pruneIdleStores empties the stores of worktrees that have had no call for as long as
// their snapshots are kept. A worktree that was removed would otherwise keep them for good.
func (u update) pruneIdleStores(ctx context.Context) {
	stores, _ := os.ReadDir(filepath.Dir(u.Dir)) // another worktree's trouble is no reason to stop this one's call
	for _, entry := range stores {
		other := Store{Dir: filepath.Join(filepath.Dir(u.Dir), entry.Name()), now: u.now}
		state, err := other.loadCalls()
		st, _ := stampOf(other.path(callsFile))
		idle := u.clock().Sub(time.Unix(0, st.modified))
		if other.Dir != u.Dir && err == nil && st.exists() && idle > time.Duration(state.LastLimits.MaxDays)*day {
			_ = other.locked(ctx, other.dropSessions)
		}
	}
}

// dropSessions removes all but what the cycle's checkpoints need.
func (s Store) dropSessions() error {
	if err := errors.Join(s.discard(listingFile), s.discard(indexFile), empty(s.path(sessionsDir))); err != nil {
		return err
	}
	return errors.Join(update{s, &calls{}}.prune(), s.discard(callsFile))
}

// Purge removes every snapshot of the worktree, the cycle's too, and returns how many bytes that freed.
func (s Store) Purge(ctx context.Context) (freed int64, err error) {
	err = s.locked(ctx, func() error {
		for _, dir := range []string{objectsDir, sessionsDir} {
			sizes, _ := fileSizes(s.path(dir)) // only for the report
			for _, size := range sizes {
				freed += size
			}
		}
		return errors.Join(removeIfThere(s.path(pinnedFile)), s.dropSessions())
	})
	return freed, err
}

func fileSizes(dir string) (map[string]int64, error) {
	entries, err := os.ReadDir(dir)
	sizes := make(map[string]int64, len(entries))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			sizes[entry.Name()] = info.Size()
		}
	}
	return sizes, err
}

func empty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
	}
	return err
}

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
