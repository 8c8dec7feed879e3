package confine

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	watchInterval = 200 * time.Millisecond
	// blameTime is how long after a doubtful call a new protected name is taken for the command's work.
	blameTime = 5 * time.Second
)

// watch looks for absent names that appear while a command or its background jobs run.
// A server may run for days, and a name that appears meanwhile is a person's unless the server gave cause for doubt.
type watch struct {
	// doubted is when the command last tried for such a name, or wrote where the supervisor could not see, in Unix nanoseconds.
	doubted atomic.Int64

	lock     sync.Mutex
	absent   []string
	moved    []Move
	reported bool
}

func (w *watch) doubt() { w.doubted.Store(time.Now().UnixNano()) }

// accept stops watching the names that someone else may rightly create, and those beneath them.
func (w *watch) accept(paths []string) {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.absent = slices.DeleteFunc(w.absent, func(absent string) bool {
		return slices.ContainsFunc(paths, func(path string) bool { return within(absent, path) })
	})
}

// moveAside moves every watched name that exists.
func (w *watch) moveAside() ([]Move, error) {
	w.lock.Lock()
	defer w.lock.Unlock()
	return moveAside(w.absent)
}

func (s *supervisor) watchAbsent() {
	for range time.Tick(watchInterval) {
		s.lookForAbsent()
	}
}

func (s *supervisor) lookForAbsent() {
	w := &s.watch
	w.lock.Lock()
	defer w.lock.Unlock()
	present := slices.DeleteFunc(slices.Clone(w.absent), func(path string) bool { return appeared(path) == "" })
	if time.Since(time.Unix(0, w.doubted.Load())) < blameTime {
		moved, _ := moveAside(present) // The next look tries again, and so does the caller.
		if w.reported {
			s.session.leaveWord(moved)
		} else if len(w.moved) < MaxDenials {
			w.moved = append(w.moved, moved...)
		}
		return
	}
	for _, path := range present {
		w.absent = slices.DeleteFunc(w.absent, func(absent string) bool { return absent == path })
		if s.Tier == Full {
			_ = bind(path, path, unix.MOUNT_ATTR_RDONLY) // If this fails, the path is still refused by name.
		}
	}
}

// takeMoved returns what was moved while the command ran. Later moves are left for the session's next command.
func (s *supervisor) takeMoved() []Move {
	s.watch.lock.Lock()
	defer s.watch.lock.Unlock()
	s.watch.reported = true
	return s.watch.moved
}

func wordFile(session string) string { return "moved-" + strconv.FormatUint(hashOf(session), 16) }

func (s *session) leaveWord(moved []Move) {
	if s == nil || len(moved) == 0 {
		return
	}
	fd, err := unix.Openat(s.folder, wordFile(s.name), unix.O_WRONLY|unix.O_CREAT|unix.O_APPEND|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return // The new name says what happened.
	}
	word := newLine(fd)
	defer word.close()
	_ = word.sendReport(report{Moved: moved})
}

// takeWord returns what was moved aside because of a session's background jobs, once.
func takeWord(state, session string) []Move {
	path := filepath.Join(state, wordFile(session))
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	word := newLine(fd)
	defer word.close()
	_ = os.Remove(path)
	var moved []Move
	for len(moved) < MaxDenials {
		r, err := word.receiveReport()
		if err != nil {
			break
		}
		moved = append(moved, r.Moved...)
	}
	return moved
}
