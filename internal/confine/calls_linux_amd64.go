package confine

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// addOwnFileCalls adds the calls that newer architectures do without.
func addOwnFileCalls(calls map[uint32]fileCall) {
	first, second := pathArgument{noFolder, 0}, pathArgument{noFolder, 1}
	calls[unix.SYS_OPEN] = fileCall{does: opens, path: first, flags: 1}
	calls[unix.SYS_CREAT] = fileCall{does: overwrites, path: first}
	calls[unix.SYS_MKDIR] = fileCall{does: creates, path: first}
	calls[unix.SYS_MKNOD] = fileCall{does: creates, path: first}
	calls[unix.SYS_SYMLINK] = fileCall{does: symlinks, path: second}
	calls[unix.SYS_UNLINK] = fileCall{does: removes, path: first}
	calls[unix.SYS_RMDIR] = fileCall{does: removes, path: first}
	calls[unix.SYS_CHMOD] = fileCall{does: alters, path: first}
	calls[unix.SYS_LINK] = fileCall{does: links, from: first, path: second}
	calls[unix.SYS_RENAME] = fileCall{does: renames, from: first, path: second}
	calls[unix.SYS_RENAMEAT] = calls[unix.SYS_RENAMEAT2]
}
