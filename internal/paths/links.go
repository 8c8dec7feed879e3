package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// LinkUnder returns the first symbolic link on the way to a file that lies in the folder root, or "".
// Whoever can write that folder could have pointed such a link anywhere. root itself must hold no link.
func LinkUnder(root, file string) string {
	absolute, err := filepath.Abs(file)
	if err != nil {
		return ""
	}
	at := filepath.VolumeName(absolute) + string(filepath.Separator)
	for name := range strings.SplitSeq(absolute[len(at):], string(filepath.Separator)) {
		next := filepath.Join(at, name)
		info, err := os.Lstat(next)
		if err != nil {
			return ""
		}
		if info.Mode().Type() == fs.ModeSymlink {
			if strings.HasPrefix(next, root+string(filepath.Separator)) {
				return next
			}
			if next, err = filepath.EvalSymlinks(next); err != nil {
				return ""
			}
		}
		at = next
	}
	return ""
}
