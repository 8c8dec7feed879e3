package sandbox

import "io/fs"

// reserve returns nothing, so the memory grows on the heap.
func reserve(int) (reserved []byte, release func()) { return nil, nil }

// private relies on the access list that a user's cache folder inherits.
func private(fs.FileInfo) bool { return true }
