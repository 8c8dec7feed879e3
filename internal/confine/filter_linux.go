package confine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// program is a piece of a seccomp filter. It returns a verdict, or runs on into the next piece.
type program = []unix.SockFilter

// Offsets in the kernel's seccomp_data.
const (
	numberAt       = 0
	architectureAt = 4
	argumentsAt    = 16
)

const (
	writeFlags = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT | unix.O_TRUNC
	// bulkFlags mark the opens of loaders, compilers and searches, which are too many to watch.
	bulkFlags = unix.O_CLOEXEC | unix.O_NOCTTY | unix.O_NOFOLLOW | unix.O_NONBLOCK
	// socketTypes masks the flags out of a socket's type.
	socketTypes = 0xf
	fioSetOwn   = 0x8901
	// foreignCalls is where the numbers of the x32 interface begin.
	foreignCalls = 0x40000000
)

// newFilter refuses the system calls that lead round Landlock, and sends the supervisor those that it must see.
func newFilter(o order, watchReads bool) program {
	allow, ask := verdict(unix.SECCOMP_RET_ALLOW), verdict(unix.SECCOMP_RET_USER_NOTIF)
	refuse, lacking := fail(unix.EPERM), fail(unix.ENOSYS)
	askIfStop := slices.Concat(ifEqual(uint32(unix.SIGTSTP), ask), ifEqual(uint32(unix.SIGSTOP), ask))

	rules := map[uint32]program{
		unix.SYS_OPENAT2:           ask,
		unix.SYS_CONNECT:           ask,
		unix.SYS_BIND:              ask,
		unix.SYS_LISTEN:            ask,
		unix.SYS_KILL:              ask,
		unix.SYS_PIDFD_SEND_SIGNAL: ask,
		unix.SYS_SOCKET:            socketRule(o),
		// A program can suspend itself with raise, which makes one of these.
		unix.SYS_TGKILL: slices.Concat(argument(2), askIfStop),
		unix.SYS_TKILL:  slices.Concat(argument(1), askIfStop),
		// A ring makes calls that no filter sees. Programs that find none use ordinary calls.
		unix.SYS_IO_URING_SETUP: lacking,
		// Once the supervisor had died, a command could answer its own calls.
		unix.SYS_SECCOMP: slices.Concat(argument(1), ifAny(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, fail(unix.EBUSY))),
		// ssh-agent and gpg-agent would close their memory to the supervisor, and could then use no socket. They are told that it worked.
		unix.SYS_PRCTL: slices.Concat(argument(0), ifEqual(unix.PR_SET_DUMPABLE, argument(1), ifEqual(0, fail(0)))),
		// Keyrings hold credentials.
		unix.SYS_KEYCTL:      lacking,
		unix.SYS_ADD_KEY:     lacking,
		unix.SYS_REQUEST_KEY: lacking,
		// These type into the terminal, where the person's shell would read it.
		unix.SYS_IOCTL: slices.Concat(argument(1), ifEqual(unix.TIOCSTI, refuse), ifEqual(unix.TIOCLINUX, refuse)),
		// Lowering another process's limits can kill it.
		unix.SYS_PRLIMIT64: slices.Concat(argument(0), ifEqual(0, allow), argument(2), unlessEqual(0, refuse), load(argumentsAt+2*8+4), unlessEqual(0, refuse)),
	}
	for number, call := range fileCalls() {
		switch {
		case call.does != opens:
			rules[number] = ask
		case watchReads:
			rules[number] = slices.Concat(argument(call.flags), ifAny(writeFlags, ask), ifAny(unix.O_DIRECTORY|unix.O_PATH, allow), ask)
		default:
			rules[number] = slices.Concat(argument(call.flags), ifAny(writeFlags, ask), ifAny(unix.O_DIRECTORY|unix.O_PATH|bulkFlags, allow), ask)
		}
	}
	if o.Landlock < landlockScopes {
		// Go sends its own threads SIGURG all the time, and other programs ignore it.
		rules[unix.SYS_TGKILL] = slices.Concat(argument(2), unlessEqual(uint32(unix.SIGURG), ask))
		rules[unix.SYS_TKILL], rules[unix.SYS_RT_SIGQUEUEINFO], rules[unix.SYS_RT_TGSIGQUEUEINFO] = ask, ask, ask
		// The owner of a descriptor is sent signals too. Only F_SETOWN names it where the supervisor can trust it.
		rules[unix.SYS_FCNTL] = slices.Concat(argument(1), ifEqual(unix.F_SETOWN, ask), ifEqual(unix.F_SETOWN_EX, refuse))
		rules[unix.SYS_IOCTL] = slices.Concat(rules[unix.SYS_IOCTL], ifEqual(fioSetOwn, refuse), ifEqual(unix.SIOCSPGRP, refuse))
	}
	if o.Plan.Network != OpenNetwork {
		// Fast Open connects without a call to connect, and a routing header sends a packet elsewhere first.
		fastOpen := ifAny(unix.MSG_FASTOPEN, fail(unix.EOPNOTSUPP))
		rules[unix.SYS_SENDTO] = slices.Concat(argument(3), fastOpen)
		rules[unix.SYS_SENDMSG] = slices.Concat(argument(2), fastOpen)
		rules[unix.SYS_SENDMMSG] = slices.Concat(argument(3), fastOpen)
		rules[unix.SYS_SETSOCKOPT] = slices.Concat(argument(1),
			ifEqual(unix.SOL_IP, argument(2), ifEqual(unix.IP_OPTIONS, refuse), allow),
			ifEqual(unix.SOL_IPV6, argument(2), ifEqual(unix.IPV6_RTHDR, refuse), ifEqual(unix.IPV6_2292PKTOPTIONS, refuse), allow))
	}

	filter := slices.Concat(load(architectureAt), unlessEqual(architecture, lacking), load(numberAt), ifAny(foreignCalls, lacking))
	for number, rule := range rules {
		filter = append(filter, ifEqual(number, rule, allow)...)
	}
	return append(filter, allow...)
}

func socketRule(o order) program {
	allow := verdict(unix.SECCOMP_RET_ALLOW)
	kind := append(argument(1), unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: socketTypes})
	local := allow
	if o.Landlock < landlockSockets {
		// A datagram names its receiver in memory, where a filter cannot look.
		local = slices.Concat(kind, ifEqual(unix.SOCK_STREAM, allow), ifEqual(unix.SOCK_SEQPACKET, allow), fail(unix.EACCES))
	}
	rule := slices.Concat(argument(0), ifEqual(unix.AF_UNIX, local))
	if o.Plan.Network == OpenNetwork {
		return rule
	}
	// Multipath TCP and SCTP can reach further addresses once they are connected. Programs fall back to TCP.
	internet := slices.Concat(kind,
		ifEqual(unix.SOCK_DGRAM, verdict(unix.SECCOMP_RET_USER_NOTIF)),
		ifEqual(unix.SOCK_STREAM, argument(2), ifEqual(0, allow), ifEqual(unix.IPPROTO_TCP, allow)),
		fail(unix.EPROTONOSUPPORT))
	return slices.Concat(rule, ifEqual(unix.AF_INET, internet), ifEqual(unix.AF_INET6, internet), unlessEqual(unix.AF_NETLINK, fail(unix.EAFNOSUPPORT)))
}

// install filters the calling thread and all that it starts, and returns the descriptor on which their calls arrive.
func install(filter program) (int, error) {
	// Without SPEC_ALLOW, some kernels slow a filtered process with defences that are meant for browsers.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV | unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	whole := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&whole)))
	switch errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return -1, errors.New("this process is already confined, and confinement does not nest")
	}
	return -1, fmt.Errorf("install a seccomp filter: %w", errno)
}

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

// argument loads the low half of an argument, which is all that the kernel reads of an int.
func argument(index int) program { return load(argumentsAt + 8*uint32(index)) }

func verdict(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func fail(errno unix.Errno) program { return verdict(unix.SECCOMP_RET_ERRNO | uint32(errno)) }

func ifEqual(value uint32, then ...program) program {
	body := slices.Concat(then...)
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body...)
}

func unlessEqual(value uint32, then program) program {
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: uint8(len(then))}}, then...)
}

func ifAny(bits uint32, then program) program {
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JSET | unix.BPF_K, K: bits, Jf: uint8(len(then))}}, then...)
}
