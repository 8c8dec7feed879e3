//go:build unix

package sandbox

import (
	"io/fs"
	"os"
	"syscall"
)

// reserve returns nothing where address space is short, and the memory then grows on the heap.
func reserve(size int) (reserved []byte, release func()) {
	reserved, err := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, nil
	}
	return reserved, func() { _ = syscall.Munmap(reserved) }
}

// private reports whether only this user can put files in a folder.
func private(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid() && info.Mode().Perm()&0o022 == 0
}
