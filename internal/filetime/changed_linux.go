package filetime

import (
	"io/fs"
	"syscall"
	"time"
)

// Changed is the inode's, which "cp -p" and "touch" cannot set back.
func Changed(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
