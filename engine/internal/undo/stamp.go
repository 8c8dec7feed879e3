package undo

import (
	"fmt"
	"io/fs"
	"time"
)

// permissions are the bits of a mode that chmod sets.
const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// stamp is what the file system says of a file without reading it. Times are Unix nanoseconds.
type stamp struct {
	size, modified, changed int64
	inode                   uint64
	mode                    fs.FileMode
}

func (s stamp) exists() bool { return s != stamp{} }

// recent reports whether the file could change again, after the moment, and keep the same stamp.
func (s stamp) recent(moment time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second // this file system counts whole seconds
	}
	return s.changed > moment.Add(-tick).UnixNano()
}

// version describes the file, given the id of its content or the reason that there is none.
func (s stamp) version(id string, uncovered Reason) Version {
	v := Version{Kind: File, Mode: s.mode & permissions, ID: id, Uncovered: uncovered}
	switch {
	case !s.exists():
		return Version{}
	case s.mode.IsDir():
		v.Kind = Folder
		return v
	case s.mode&fs.ModeSymlink != 0:
		v.Kind, v.Mode = Link, 0
	}
	if uncovered != "" {
		v.ID = fmt.Sprintf("%d@%d", s.size, s.modified)
	}
	return v
}
