package heap

import (
	"runtime"
	"syscall"
)

// Many systems give huge pages only on request, and Go never asks. So uah asks
// for a stretch of the heap and frees it, and the allocator hands it out next.
func init() {
	_ = syscall.Madvise(make([]byte, 32<<20), syscall.MADV_HUGEPAGE) // Without them it is only slower.
	runtime.GC()
}
