package sandbox

import "syscall"

// preferHugePages advises the kernel about memory that this package mapped itself. A module touches
// megabytes of it at once, and a fault for each small page is much of the cost of a short run.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
