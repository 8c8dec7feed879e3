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
	// blameTime is how long after a command's last write a new protected name is taken for its work.
	blameTime = 5 * time.Second
)

// watch looks for absent names that appear while a command or its background jobs run.
// A server may run for days, and then a name that appears while it writes nothing is a person's.
type watch struct {
	// wrote is when the command last changed or created a file, in Unix nanoseconds.
	wrote atomic.Int64

	lock     sync.Mutex
	absent   []string
	moved    []Move
	reported bool
}

func (w *watch) noteWrite() { w.wrote.Store(time.Now().UnixNano()) }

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
	if time.Since(time.Unix(0, w.wrote.Load())) < blameTime {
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
