// Package watch is "uah watch": it follows every worktree of the user's, and shows them on a screen or as a stream.
package watch

import (
	"context"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// The feed compares the sizes and times of journals. It does not ask the system for notifications: on macOS
// those open each file, and closing any descriptor of a journal would drop this process's SQLite locks.
const (
	pollEvery = 100 * time.Millisecond
	// sweepEvery is how often it also checks the worktrees in which nothing has happened for a day.
	sweepEvery = time.Second
	// gather lets the looks of one poll arrive together.
	gather = 5 * time.Millisecond
	// lookEvery is the longest that a journal in use goes unread.
	lookEvery = time.Minute
)

// feed follows the user's worktrees.
type feed struct {
	// here is the worktree that uah was started in, or empty.
	here    string
	folders []string
	// listed holds the folders' stamps, and relist is how long they are still read after a change.
	listed  []stamp
	relist  time.Time
	swept   time.Time
	sources map[string]*source
	looked  chan look
}

// look is what a source was found to hold.
type look struct {
	source *source
	seen   watched.Worktree
}

func newFeed(here string) *feed {
	folders := watched.Folders()
	return &feed{here: here, folders: folders, listed: make([]stamp, len(folders)), sources: map[string]*source{}, looked: make(chan look)}
}

// once returns the worktrees as they are now.
func (f *feed) once(ctx context.Context) []watched.Worktree {
	f.list()
	for _, s := range f.sources {
		s.restamp(true)
		s.seen = s.look(ctx)
		s.close()
	}
	return f.worktrees()
}

// follow passes the worktrees to changed, at first and whenever they change, until ctx ends.
func (f *feed) follow(ctx context.Context, changed func([]watched.Worktree)) {
	f.list()
	f.poll(ctx, time.Now())
	var report <-chan time.Time
	if len(f.sources) == 0 {
		report = time.After(0)
	}
	for tick := time.Tick(pollEvery); ; {
		select {
		case <-ctx.Done():
			return
		case now := <-tick:
			f.poll(ctx, now)
		case l := <-f.looked:
			if !reflect.DeepEqual(l.seen, l.source.seen) && report == nil {
				report = time.After(gather)
			}
			l.source.seen, l.source.busy = l.seen, false
		case <-report:
			report = nil
			changed(f.worktrees())
		}
	}
}

func (f *feed) worktrees() (all []watched.Worktree) {
	for _, root := range slices.Sorted(maps.Keys(f.sources)) {
		if seen := f.sources[root].seen; seen.Root != "" {
			all = append(all, seen)
		}
	}
	return all
}

func (f *feed) list() {
	for _, root := range append(watched.Roots(), f.here) {
		if root != "" && f.sources[root] == nil {
			f.sources[root] = &source{root: root, files: [2]string{paths.InState(root, paths.Journal+"-wal"), paths.InState(root, paths.Journal)}}
		}
	}
}

// poll starts a look at each source that may have changed. Each has a goroutine, so that a locked journal holds up no other.
func (f *feed) poll(ctx context.Context, now time.Time) {
	for i, folder := range f.folders {
		if is := stampOf(folder); is != f.listed[i] {
			f.listed[i], f.relist = is, now.Add(3*pollEvery) // a note is made before it is filled
		}
	}
	relisting := now.Before(f.relist)
	if relisting {
		f.list()
	}
	sweeping := relisting || now.Sub(f.swept) >= sweepEvery
	if sweeping {
		f.swept = now
	}
	for _, s := range f.sources {
		if s.busy || !s.isDue(now, sweeping) {
			continue
		}
		s.busy = true
		go func() {
			select {
			case f.looked <- look{s, s.look(ctx)}:
			case <-ctx.Done():
			}
		}()
	}
}

// stamp changes with its file. It is zero for one that is missing.
type stamp struct {
	size, modified int64
	mode           os.FileMode
	fault          string
}

func stampOf(file string) stamp {
	info, err := os.Stat(file)
	switch {
	case err == nil:
		return stamp{size: info.Size(), modified: info.ModTime().UnixNano(), mode: info.Mode()}
	case os.IsPermission(err):
		return stamp{fault: err.Error()}
	}
	return stamp{}
}

// source is one worktree. While it is busy, only the goroutine that looks at it touches its files' stamps and its journal.
type source struct {
	root string
	// files are the journal's write-ahead log, which each event changes, and its database.
	files  [2]string
	stamps [2]stamp

	changed, due time.Time
	busy         bool
	seen         watched.Worktree

	worktree *engine.Worktree
	read     func(context.Context) (watched.Worktree, error)
}

// restamp reports whether the journal's files have changed.
func (s *source) restamp(both bool) bool {
	was := s.stamps
	if s.stamps[0] = stampOf(s.files[0]); both || s.stamps[0] != was[0] || s.stamps[0] == (stamp{}) {
		s.stamps[1] = stampOf(s.files[1])
	}
	return s.stamps != was
}

func (s *source) inUse(now time.Time) bool {
	return now.Sub(time.Unix(0, max(s.stamps[0].modified, s.stamps[1].modified))) < watched.Span
}

// isDue is true after a change, and ever more rarely from then on: an event is in the file a moment before it can be read.
func (s *source) isDue(now time.Time, sweeping bool) bool {
	if !sweeping && !s.inUse(now) {
		return false
	}
	if s.restamp(sweeping) {
		s.changed, s.due = now, now
	}
	if now.Before(s.due) {
		return false
	}
	if quiet := now.Sub(s.changed); quiet < time.Second {
		s.due = now
	} else {
		s.due = now.Add(min(2*quiet, lookEvery))
	}
	return true
}

// look reads the worktree. One in which nothing has happened for a day is not opened.
func (s *source) look(ctx context.Context) watched.Worktree {
	seen, journal := watched.Worktree{Root: s.root}, s.stamps[1]
	var err error
	switch {
	case journal.fault != "":
		seen.Fault = journal.fault
	case journal == stamp{} || !s.inUse(time.Now()):
		s.close()
	case !journal.mode.IsRegular():
		seen.Fault = s.files[1] + " is not a file"
	default:
		if err = s.open(); err == nil {
			seen, err = s.read(ctx)
		}
	}
	if err != nil {
		s.close()
		seen.Fault = err.Error()
	}
	return seen
}

func (s *source) open() (err error) {
	if s.worktree != nil {
		return nil
	}
	if s.worktree, err = openWorktree(s.root); err == nil {
		s.read = s.worktree.Own(own.Key{}).Follower().Look
	}
	return err
}

func (s *source) close() {
	if s.worktree != nil {
		_ = s.worktree.Close() // it was only read
		s.worktree = nil
	}
}

// openWorktree does not take an outer repository for one that has lost its .git.
func openWorktree(root string) (*engine.Worktree, error) {
	w, err := engine.Open(root)
	if err == nil && w.Repo.Root != root {
		return nil, fmt.Errorf("%s is no longer the root of a git repository", root)
	}
	return w, err
}
