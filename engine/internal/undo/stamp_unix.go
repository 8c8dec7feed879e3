//go:build unix

package undo

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// readFlags keep a file that has just become a link or a pipe from misleading or stalling a scan.
const readFlags = os.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK

// stampOf returns the zero stamp if nothing is there.
func stampOf(name string) (stamp, error) { return stampAt(unix.AT_FDCWD, name) }

// stamper looks at the files of an open folder, which takes half as long as looking them up by their whole paths.
func stamper(folder *os.File) func(name string) (stamp, error) {
	fd := int(folder.Fd())
	return func(name string) (stamp, error) { return stampAt(fd, name) }
}

func stampAt(folder int, name string) (stamp, error) {
	var st unix.Stat_t
	if err := unix.Fstatat(folder, name, &st, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ENOTDIR) {
			err = nil
		}
		return stamp{}, err
	}
	mode := fs.FileMode(st.Mode) & fs.ModePerm
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	if st.Mode&unix.S_ISUID != 0 {
		mode |= fs.ModeSetuid
	}
	if st.Mode&unix.S_ISGID != 0 {
		mode |= fs.ModeSetgid
	}
	if st.Mode&unix.S_ISVTX != 0 {
		mode |= fs.ModeSticky
	}
	return stamp{size: st.Size, modified: st.Mtim.Nano(), changed: st.Ctim.Nano(), inode: st.Ino, mode: mode}, nil
}
