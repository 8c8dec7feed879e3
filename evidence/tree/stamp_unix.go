//go:build unix

package tree

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// stampOf describes a file without reading it. Every write moves the inode's time, which no program can set back.
func stampOf(name string) (stamp string, changed time.Time) {
	var st unix.Stat_t
	if unix.Lstat(name, &st) != nil {
		return "", time.Time{}
	}
	return fmt.Sprint(st.Dev, st.Ino, st.Size, st.Mtim.Nano(), st.Ctim.Nano()), time.Unix(st.Ctim.Unix())
}
