package store

import (
	"io/fs"
	"syscall"
)

// changeTime moves with every write, even one that puts the time of modification back.
func changeTime(info fs.FileInfo) int64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ctimespec.Nano()
	}
	return 0
}
