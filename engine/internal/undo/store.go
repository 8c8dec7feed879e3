// Package undo records what each tool call changes in a worktree, and puts it back.
//
// A call is opened before it runs and closed when its result is reported. What differs between
// those two moments is the call's change. What differs at any other time is somebody else's, and is
// not written down: it shows as a file that is no longer as the session left it.
//
// A worktree's store is one private folder:
//
//	objects/    file contents, named by their git blob id
//	listing     every file as it was last seen, so that a scan reads only what has changed
//	index       git's index as it was last seen
//	calls       the calls that are open
//	sessions/   each session's changes, one record a line
//	pinned      the objects that the cycle's checkpoints need
//
// Each file is replaced whole or appended to, under one lock, so a kill at any moment damages nothing.
package undo

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/paths"
)

const (
	formatVersion = 1

	objectsDir  = "objects"
	sessionsDir = "sessions"
	tempDir     = "temp"
	lockFile    = "lock"
	listingFile = "listing"
	indexFile   = "index"
	callsFile   = "calls"
	pinnedFile  = "pinned"

	// lockPatience outlasts another process's scan, and ends before the hook's own deadline.
	lockPatience = 4 * time.Second
	// longPatience is for a call's result, which comes only once, and for a person's undo. No call waits for either.
	longPatience = 10 * time.Second
)

// Store is one worktree's snapshots. It holds no open file, and is safe for concurrent use, also across processes.
type Store struct {
	Repo tree.Repo
	// Dir is the store's own folder. The folders beside it are other worktrees' stores.
	Dir string
	// Limits and Hide come from the profile.
	Limits cue.Undo
	Hide   cue.Globs

	// patience is how long the lock is waited for, if that is not lockPatience.
	patience time.Duration
	// now is the clock, if it is not the real one.
	now func() time.Time
}

// defaultLimits are the schema's. They stand in for a profile that was frozen before there was an undo section.
var defaultLimits = cue.Undo{Enabled: true, MaxFileMB: 32, MaxSizeMB: 1024, MaxDays: 14}

// Of returns a worktree's store, with the limits of the last call that it recorded. It creates nothing.
func Of(repo tree.Repo) Store {
	dir, _ := paths.UserState(paths.Snapshots, fmt.Sprintf("%.12x", sha256.Sum256([]byte(repo.Root)))) // using it says that there is no home
	return Store{Repo: repo, Dir: dir}
}

// With returns the store with a profile's limits.
func (s Store) With(profile cue.Profile) Store {
	s.Limits, s.Hide = cmp.Or(profile.Undo, defaultLimits), nil
	for _, name := range profile.Confine.Hide {
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			home, _ := os.UserHomeDir() // without one there is no store
			name = filepath.Join(home, rest)
		}
		if filepath.IsAbs(name) {
			name, _ = filepath.Rel(s.Repo.Root, name)
		}
		if name = path.Clean(filepath.ToSlash(name)); filepath.IsLocal(name) {
			s.Hide = append(s.Hide, name)
		}
	}
	return s
}

func (s Store) path(name ...string) string { return filepath.Join(s.Dir, filepath.Join(name...)) }

func (s Store) inWorktree(name string) string {
	return filepath.Join(s.Repo.Root, filepath.FromSlash(name))
}

func (s Store) clock() time.Time {
	if s.now != nil {
		return s.now().UTC()
	}
	return time.Now().UTC()
}

// locked runs work while no other process or goroutine uses the store, which it creates if need be.
func (s Store) locked(ctx context.Context, work func() error) error {
	if s.Dir == "" {
		return errors.New("there is no home folder to keep snapshots in: set HOME")
	}
	// This folder is made last, so it stands for all of them.
	if _, err := os.Stat(s.path(tempDir)); err != nil {
		for _, dir := range []string{objectsDir, sessionsDir, tempDir} {
			if err := os.MkdirAll(s.path(dir), 0o700); err != nil {
				return fmt.Errorf("create the store of snapshots: %w", err)
			}
		}
	}
	guard := flock.New(s.path(lockFile))
	defer guard.Close()
	patience, cancel := context.WithTimeout(ctx, cmp.Or(s.patience, lockPatience))
	defer cancel()
	if _, err := guard.TryLockContext(patience, time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", guard.Path(), err)
	}
	return work()
}

// next ends the name under which one of the store's files is written, before it takes the old one's place.
const next = ".next"

// replace writes one of the store's files whole or not at all, with a checksum. Like the journal's
// record of a call, it outlives any process but does not wait for the disk.
func (s Store) replace(name string, content []byte) error {
	file := s.path(name)
	if _, err := os.Lstat(file); err != nil {
		_ = os.Rename(file+next, file) // a kill may have left that as the only copy
	}
	if err := os.WriteFile(file+next, binary.LittleEndian.AppendUint32(content, crc32.ChecksumIEEE(content)), 0o600); err != nil {
		return err
	}
	// Renaming over a file makes ext4 wait for the disk, which took five times as long as all the rest of an edit.
	if err := removeIfThere(file); err != nil {
		return err
	}
	return os.Rename(file+next, file)
}

// load returns what replace last wrote, or nil if there is nothing whole. It needs no lock:
// while the file is being replaced, it is under one name or the other.
func (s Store) load(name string) []byte {
	for _, file := range []string{name, name + next, name} {
		data, _ := os.ReadFile(s.path(file))
		if end := len(data) - crc32.Size; end >= 0 && crc32.ChecksumIEEE(data[:end]) == binary.LittleEndian.Uint32(data[end:]) {
			return data[:end]
		}
	}
	return nil
}

// discard removes what replace wrote.
func (s Store) discard(name string) error {
	return errors.Join(removeIfThere(s.path(name+next)), removeIfThere(s.path(name)))
}

// appendTo adds lines to a file. They start with a line break, which ends any line that a kill cut short.
func appendTo(name string, lines []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte("\n"), lines...))
	return errors.Join(err, file.Close())
}
