package process

import "syscall"

// EndWithParent has the kernel kill a child when this process ends, however busy the child is.
func EndWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
