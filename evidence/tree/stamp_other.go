//go:build !unix

package tree

import "time"

// stampOf gives no stamp, since any program can set a file's times here. So large files are read every time.
func stampOf(string) (stamp string, changed time.Time) { return "", time.Time{} }
