package confine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// moveAside renames each of these names that now exists.
func moveAside(absent []string) ([]Move, error) {
	var moved []Move
	var failed error
	for _, path := range absent {
		from := appeared(path)
		if from == "" {
			continue
		}
		to := from + ".uah-refused-" + strconv.FormatInt(time.Now().UnixNano(), 36)
		if err := renameInPlace(from, to); err != nil {
			failed = errors.Join(failed, fmt.Errorf("the protected path %s appeared, and could not be moved aside: %w", from, err))
			continue
		}
		moved = append(moved, Move{from, to})
	}
	return moved, failed
}

// appeared returns path if it exists, or else a new link or closed folder on the way to it, or else "".
func appeared(path string) string {
	var stat unix.Stat_t
	fd, err := openExactly(path)
	switch {
	case err == nil:
		unix.Close(fd)
		return path
	case errors.Is(err, unix.ELOOP):
		return appeared(filepath.Dir(path))
	case errors.Is(err, unix.EACCES):
		// A command can close a folder to hide what it put there. Only the folder's owner can open it again.
		if closed := appeared(filepath.Dir(path)); closed != "" && unix.Lstat(closed, &stat) == nil &&
			stat.Mode&0o100 == 0 && unix.Chmod(closed, stat.Mode|0o700) == nil {
			return appeared(path)
		}
	}
	return ""
}

// openExactly refers to path itself, and fails if a link leads to it.
func openExactly(path string) (int, error) {
	return unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_NOFOLLOW | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
}

// renameInPlace holds the folder open, so that a background job cannot swap it for a link to somewhere else.
func renameInPlace(from, to string) error {
	folder, err := openExactly(filepath.Dir(from))
	if err != nil {
		return err
	}
	defer unix.Close(folder)
	var stat unix.Stat_t
	if unix.Fstat(folder, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR && stat.Mode&0o200 == 0 {
		_ = os.Chmod(ownDescriptor(folder), os.FileMode(stat.Mode&0o777|0o200)) // If this fails, so does the rename.
	}
	return unix.Renameat(folder, filepath.Base(from), folder, filepath.Base(to))
}

func ownDescriptor(fd int) string { return "/proc/self/fd/" + strconv.Itoa(fd) }
