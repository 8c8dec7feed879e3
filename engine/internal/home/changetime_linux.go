package home

import (
	"io/fs"
	"syscall"
	"time"
)

// ChangeTime is the inode's, which "cp -p" and "touch" cannot set back.
func ChangeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
