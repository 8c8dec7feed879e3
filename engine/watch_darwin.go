package engine

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime is the inode's, which "cp -p" and "touch" cannot set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctimespec.Unix())
}
