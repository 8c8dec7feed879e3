package plan

import (
	"encoding/binary"
	"errors"
	"path"

	"golang.org/x/sys/unix"
)

// watcher hears from the kernel which folders have gained or lost an entry. A nil one hears nothing.
type watcher struct {
	fd      int
	folders map[int32]string
	// deaf says that some folder could not be watched, as when the user's watches are used up.
	deaf bool
}

func newWatcher() *watcher {
	fd, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	if err != nil {
		return nil
	}
	return &watcher{fd: fd, folders: map[int32]string{}}
}

func (w *watcher) add(absolute, name string) {
	if w == nil || w.deaf {
		return
	}
	const events = unix.IN_CREATE | unix.IN_DELETE | unix.IN_MOVE | unix.IN_ONLYDIR | unix.IN_DONT_FOLLOW
	id, err := unix.InotifyAddWatch(w.fd, absolute, events)
	switch {
	case err == nil:
		w.folders[int32(id)] = name
	case !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.ENOTDIR) && !errors.Is(err, unix.EACCES):
		w.deaf = true
	}
}

// drain returns the folders that have changed since the last call, and whether that is all of them.
func (w *watcher) drain() (changed []string, complete bool) {
	if w == nil {
		return nil, false
	}
	complete = !w.deaf
	var buffer [4096]byte
	for {
		n, err := unix.Read(w.fd, buffer[:])
		if err != nil {
			return changed, complete && errors.Is(err, unix.EAGAIN)
		}
		for events := buffer[:n]; len(events) >= unix.SizeofInotifyEvent; {
			id, mask := int32(binary.NativeEndian.Uint32(events)), binary.NativeEndian.Uint32(events[4:])
			end := unix.SizeofInotifyEvent + int(binary.NativeEndian.Uint32(events[12:]))
			name := unix.ByteSliceToString(events[unix.SizeofInotifyEvent:end])
			events = events[end:]
			switch {
			case mask&unix.IN_Q_OVERFLOW != 0:
				complete = false
			case mask&unix.IN_IGNORED != 0:
				delete(w.folders, id)
			case mask&unix.IN_ISDIR != 0:
				// Another folder may have taken the place of one that is known.
				changed = append(changed, w.folders[id], path.Join(w.folders[id], name))
			default:
				changed = append(changed, w.folders[id])
			}
		}
	}
}

func (w *watcher) close() {
	if w != nil {
		unix.Close(w.fd)
	}
}
