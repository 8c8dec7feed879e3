package sandbox

import "syscall"

// preferHugePages saves most of the page faults, which are most of the cost of a short run.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
