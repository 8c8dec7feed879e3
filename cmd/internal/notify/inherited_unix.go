//go:build unix

package notify

import "golang.org/x/sys/unix"

// maxInheritedFD is past any descriptor that a runtime leaves open by mistake.
const maxInheritedFD = 256

// closeInherited lets go of any further pipe that the hook was handed. Go marks all its own descriptors close-on-exec.
func closeInherited() {
	for fd := 3; fd < maxInheritedFD; fd++ {
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}
