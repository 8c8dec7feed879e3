// Package filetime says when a file on the disk last changed.
package filetime

import "time"

// Settle is longer than any file system's tick. A file younger than this can
// change again without [Changed] showing it.
const Settle = 2 * time.Second
