package wire

import "syscall"

// appendIsolation tells a hook inside a sandbox or a control group from one outside.
func appendIsolation(identity []byte) []byte {
	var buffer [512]byte
	for _, link := range []string{"/proc/self/ns/mnt", "/proc/self/ns/net"} {
		n, _ := syscall.Readlink(link, buffer[:])
		identity = append(identity, buffer[:max(n, 0)]...)
	}
	if fd, err := syscall.Open("/proc/self/cgroup", syscall.O_RDONLY|syscall.O_CLOEXEC, 0); err == nil {
		n, _ := syscall.Read(fd, buffer[:])
		identity = append(identity, buffer[:max(n, 0)]...)
		syscall.Close(fd)
	}
	// Landlock and seccomp both need this flag.
	const getNoNewPrivileges = 39
	restricted, _, _ := syscall.RawSyscall6(syscall.SYS_PRCTL, getNoNewPrivileges, 0, 0, 0, 0, 0)
	return append(identity, byte(restricted))
}
