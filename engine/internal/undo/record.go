package undo

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"slices"
)

// Reach is how much of the worktree a call may change.
type Reach string

// The reaches.
const (
	// Script may change anything.
	Script Reach = ""
	// Command is a shell line whose writes are all known. The worktree is recorded all the same.
	Command Reach = "command"
	// Edit is a runtime's own file tool, which changes only the files that it names.
	Edit Reach = "edit"
)

// Intent is what a call is about to do.
type Intent struct {
	Call
	Reach Reach
	// Writes are the paths that it is known to write or delete.
	Writes []Path
	// Undoes is true if it runs "uah undo".
	Undoes bool
}

// Snapshot is what was recorded before a call.
type Snapshot struct {
	// Point is the id that the call's changes will have.
	Point string
	// Complete is false if the worktree was too large to be read in time.
	Complete bool

	store   Store
	session Session
	// An edit has seen, and any other call a listing.
	seen    map[Path]Version
	listing *listing
}

// Begin records enough to go back to before a call. It writes to neither the worktree nor git's folder.
func (s Store) Begin(ctx context.Context, intent Intent) (*Snapshot, error) {
	call := &openCall{Point: s.newPoint(intent.Call), Reach: intent.Reach, Undoes: intent.Undoes}
	call.Names = intent.Writes
	if slices.ContainsFunc(intent.Writes, s.isFolder) && call.Reach == Edit {
		call.Reach = Command
	}
	snapshot := &Snapshot{Point: call.ID, Complete: true, store: s, session: intent.Session}
	err := s.update(ctx, func(u update) error {
		scanned, err := u.pass(ctx, intent.Session, call.Reach != Edit)
		if err != nil {
			return err
		}
		if twin := u.find(intent.Call); twin != nil && !twin.Logged {
			u.close(twin) // two hooks reported one call, or the first was never run
		}
		u.Open = append(u.Open, call)
		if call.Reach != Edit {
			snapshot.listing, snapshot.Complete = scanned.listing, !scanned.incomplete
			return u.pruneIfDue(ctx)
		}
		call.Seen = map[Path]Version{}
		snapshot.seen = call.Seen
		return u.lookBefore(call)
	})
	return snapshot, err
}

func (s Store) newPoint(call Call) Point {
	var id [4]byte
	rand.Read(id[:])
	return Point{ID: hex.EncodeToString(id[:]), Time: s.clock(), Call: call}
}

func (s Store) isFolder(name Path) bool {
	st, _ := stampOf(s.inWorktree(string(name)))
	return st.mode.IsDir()
}

// lookBefore keeps an edit's files, and notes the folders that it would have to make.
func (u update) lookBefore(call *openCall) error {
	for _, name := range call.Names {
		version, err := u.keepNamed(name)
		if err != nil {
			return err
		}
		if call.Seen[name] = version; version.Kind != Absent {
			continue
		}
		for _, folder := range name.folders() {
			if st, readable := u.stampInside(folder); readable && !st.exists() {
				call.Seen[folder] = Version{}
			}
		}
	}
	return nil
}

func (u update) keepNamed(name Path) (Version, error) {
	version, k, err := u.look(name, always)
	u.Used += k.written
	return version, err
}

// Cancel forgets a call that was refused.
func (s *Snapshot) Cancel(ctx context.Context) error {
	return s.store.update(ctx, func(u update) error {
		u.Open = slices.DeleteFunc(u.Open, func(call *openCall) bool { return call.ID == s.Point })
		return nil
	})
}

// Ask notes that the call will run only if a person agrees.
func (s *Snapshot) Ask(ctx context.Context) error {
	return s.store.update(ctx, func(u update) error {
		for _, call := range u.Open {
			call.Asked = call.Asked || call.ID == s.Point
		}
		return nil
	})
}

// Finish records what a call changed, now that its result is reported. It does nothing for one that was not recorded.
func (s Store) Finish(ctx context.Context, reported Call) error {
	if state, err := s.loadCalls(); err != nil || state.find(reported) == nil {
		return err
	}
	s.patience = longPatience
	return s.update(ctx, func(u update) (err error) {
		call := u.find(reported)
		if call == nil {
			return nil
		}
		if call.Reach == Edit {
			err = u.lookAfter(call)
		} else {
			_, err = u.observe(ctx, call)
		}
		if u.close(call); err != nil || !call.Logged {
			return err
		}
		return u.log(call.Session, record{Reported: call.ID})
	})
}

// Settle is for any other sign that a session has gone on: a call that only reads, or a stop. It records
// what the session's unreported calls have changed, so that what changes from now on is not put down to them.
func (s Store) Settle(ctx context.Context, session Session) error {
	if state, err := s.loadCalls(); err != nil || len(state.running(session)) == 0 {
		return err
	}
	return s.update(ctx, func(u update) error {
		_, err := u.pass(ctx, session, false)
		return err
	})
}

// End notes that a session is over, so that the store's caps no longer spare it.
func (s Store) End(ctx context.Context, session Session) error {
	if state, err := s.loadCalls(); err != nil || state.Version == 0 {
		return err
	}
	return s.update(ctx, func(u update) error {
		if _, err := u.pass(ctx, session, false); err != nil {
			return err
		}
		u.Open = slices.DeleteFunc(u.Open, func(call *openCall) bool { return call.Session == session })
		if st, _ := stampOf(u.logFile(session)); st.exists() {
			if err := u.log(session, record{Ended: true}); err != nil {
				return err
			}
		}
		return u.pruneIfDue(ctx)
	})
}

// pass records what a session's running calls have changed, and takes them to have ended.
// It scans the worktree if one of them needs that, or the caller does.
func (u update) pass(ctx context.Context, session Session, needsScan bool) (scanned *scan, err error) {
	running := u.running(session)
	if needsScan || slices.ContainsFunc(running, func(call *openCall) bool { return call.Reach != Edit }) {
		scanned, err = u.observe(ctx, nil)
	}
	for _, call := range running {
		if err == nil && scanned == nil {
			err = u.lookAfter(call)
		}
		call.Passed = true
	}
	return scanned, err
}
