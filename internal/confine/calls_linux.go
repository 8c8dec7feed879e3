package confine

import (
	"bytes"
	"errors"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// call is a system call that waits for the supervisor's answer. It begins with the kernel's seccomp_notif.
type call struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64

	listener int
}

// answer is the kernel's seccomp_notif_resp.
type answer struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// errProceed is the answer that hands a call back to the kernel, which then applies its own rules.
// The caller can change the call's memory and descriptors in between, so it settles nothing by itself.
var errProceed = errors.New("proceed")

// serve answers the calls of the command and its descendants, until none of them is left.
func (s *supervisor) serve(listener int) {
	// Since Linux 6.6, this hands the processor straight over and back.
	_ = unix.IoctlSetInt(listener, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP)
	files := fileCalls()
	for {
		c := &call{listener: listener}
		if err := c.control(unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(c)); err != nil {
			waiting := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
			if _, err := unix.Poll(waiting, -1); err == nil && waiting[0].Revents&unix.POLLIN == 0 && waiting[0].Revents&unix.POLLERR == 0 {
				return
			}
			continue
		}
		switch file, isFile := files[c.number]; {
		case isFile:
			c.answer(s.onFile(c, file))
		case c.number == unix.SYS_OPENAT2:
			// It is rare, and has rules of its own for paths. The canaries use it to hear the kernel's own answer.
			s.watch.doubt()
			c.answer(errProceed)
		case c.number == unix.SYS_CONNECT:
			go func() { c.answer(s.onConnect(c)) }() // It may block.
		case c.number == unix.SYS_BIND:
			c.answer(s.onBind(c))
		case c.number == unix.SYS_LISTEN:
			c.answer(s.onListen(c))
		case c.number == unix.SYS_SOCKET:
			c.answer(s.onDatagramSocket(c))
		default:
			c.answer(s.onSignal(c))
		}
	}
}

func (c *call) control(request uintptr, argument unsafe.Pointer) error {
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), request, uintptr(argument))
	return failure(errno)
}

// answer ends the call: with success for nil, and otherwise with the error.
func (c *call) answer(err error) {
	a := answer{id: c.id}
	if errors.Is(err, errProceed) {
		a.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	} else if errno, ok := errors.AsType[unix.Errno](err); ok {
		a.errno = -int32(errno)
	} else if err != nil {
		a.errno = -int32(unix.EACCES)
	}
	for errors.Is(c.control(unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&a)), unix.EINTR) {
		continue // Any other failure means that the call is over.
	}
}

// give ends the call with a copy of a descriptor as its result.
func (c *call) give(fd int, flags uint32) error {
	request := struct {
		id                              uint64
		flags, source, target, newFlags uint32
	}{id: c.id, flags: unix.SECCOMP_ADDFD_FLAG_SEND, source: uint32(fd), newFlags: flags}
	return c.control(unix.SECCOMP_IOCTL_NOTIF_ADDFD, unsafe.Pointer(&request))
}

// waiting says that the caller is still there, and so that its thread id has not passed to another process.
func (c *call) waiting() bool {
	return !errors.Is(c.control(unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id)), unix.ENOENT)
}

func (c *call) integer(index int) int { return int(int32(c.args[index])) }

// proc returns a path in the caller's folder of /proc.
func (c *call) proc(name string) string { return "/proc/" + strconv.Itoa(int(c.thread)) + "/" + name }

func (c *call) descriptor(index int) string { return c.proc("fd/" + strconv.Itoa(c.integer(index))) }

// read copies the caller's memory, up to the end of what is mapped.
func (c *call) read(index int, into []byte) ([]byte, error) {
	local := unix.Iovec{Base: &into[0]}
	local.SetLen(len(into))
	n, err := unix.ProcessVMReadv(int(c.thread), []unix.Iovec{local}, []unix.RemoteIovec{{Base: uintptr(c.args[index]), Len: len(into)}}, 0)
	return into[:max(n, 0)], err
}

// text returns a string argument, or "" if it cannot be read.
func (c *call) text(index int) string {
	for _, size := range []int{256, unix.PathMax} {
		memory, _ := c.read(index, make([]byte, size))
		if text, _, ended := bytes.Cut(memory, []byte{0}); ended {
			return string(text)
		}
	}
	return ""
}

// borrow returns a copy of the caller's descriptor, which the caller cannot swap for another.
func (c *call) borrow(index int) (int, error) {
	process, err := unix.PidfdOpen(int(c.thread), 0)
	if err != nil {
		process, err = unix.PidfdOpen(numberIn(c.proc("status"), "Tgid"), 0)
	}
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	if !c.waiting() {
		return -1, unix.ESRCH
	}
	return unix.PidfdGetfd(process, c.integer(index), 0)
}

// canBorrow is false in Docker, whose default filter refuses the call.
func canBorrow() bool {
	_, err := unix.PidfdGetfd(-1, 0, 0)
	return errors.Is(err, unix.EBADF)
}
