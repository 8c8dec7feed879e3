//go:build !linux && !darwin

package filetime

import (
	"io/fs"
	"time"
)

// Changed is the time of the last write, since this system keeps no other.
func Changed(info fs.FileInfo) time.Time { return info.ModTime() }
