package sandbox

import "syscall"

// dieWithParent covers the child that is too busy in a module's loop to notice its input closing.
func dieWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
