//go:build !linux

package wire

import "syscall"

func appendIsolation(identity []byte) []byte { return identity }

// Here a child that outlives its hook still ends at the hook's deadline.
func endsWithParent() *syscall.SysProcAttr { return nil }
