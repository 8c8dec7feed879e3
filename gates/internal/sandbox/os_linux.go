package sandbox

import "syscall"

// dieWithParent covers the child that is too busy in a module's loop to notice its input closing.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// preferHugePages saves most of the page faults, which are most of the cost of a short run.
func preferHugePages(memory []byte) { _ = syscall.Madvise(memory, syscall.MADV_HUGEPAGE) }
