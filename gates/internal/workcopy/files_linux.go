package workcopy

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

func descriptorPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }

// Locate returns where an open file really is, which no later swap of a link can change.
func Locate(file *os.File) (string, error) { return os.Readlink(descriptorPath(file)) }

// openExactly refuses a path that holds a link: a confined command could have pointed it at a file that only uah may read.
func openExactly(name string) (*os.File, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	if found, err := Locate(file); err != nil || found != name {
		file.Close()
		return nil, fs.ErrPermission
	}
	return file, nil
}

func link(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}
