//go:build !linux

package process

import "syscall"

// EndWithParent has nothing to ask of this system, so the child must also end by itself.
func EndWithParent() *syscall.SysProcAttr { return nil }
