//go:build !linux

package sandbox

import "syscall"

// dieWithParent has nothing to ask of this system. The child ends when its input closes.
func dieWithParent() *syscall.SysProcAttr { return nil }

func preferHugePages([]byte) {}
