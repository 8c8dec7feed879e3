package confine

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_AARCH64

func addOwnFileCalls(calls map[uint32]fileCall) {
	calls[unix.SYS_RENAMEAT] = calls[unix.SYS_RENAMEAT2]
}
