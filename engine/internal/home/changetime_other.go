//go:build !linux && !darwin

package home

import (
	"io/fs"
	"time"
)

// ChangeTime is the time of the last write, since this system keeps no other.
func ChangeTime(info fs.FileInfo) time.Time { return info.ModTime() }
