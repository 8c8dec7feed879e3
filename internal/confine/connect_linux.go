package confine

import (
	"bytes"
	"errors"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// maxAddress is the size of the kernel's sockaddr_storage.
const maxAddress = 128

// onConnect judges a copy of the address and connects to that copy, so the command cannot change it in between.
func (s *supervisor) onConnect(c *call) error {
	// Here Landlock refuses every unix socket that is not the command's, and nothing else needs refusing.
	kernelDecides := s.Plan.Network == OpenNetwork && s.Landlock >= landlockSockets
	address, err := c.address()
	if kernelDecides && (err != nil || familyOf(address) != unix.AF_UNIX) {
		return errProceed
	}
	// Docker's root cannot read a process that has changed user, as apt's do. Sockets are only watched there anyway.
	if errors.Is(err, unix.EPERM) && !s.borrows && s.Plan.Network == OpenNetwork {
		return errProceed
	}
	if err != nil {
		return err
	}
	socket, described := -1, c.descriptor(0)
	if s.borrows {
		if socket, err = c.borrow(0); err != nil {
			return err
		}
		defer unix.Close(socket)
		described = ownDescriptor(socket)
	}

	switch familyOf(address) {
	case unix.AF_UNIX:
		peer, err := s.findPeer(c, address)
		if err != nil {
			return err
		}
		defer peer.close()
		if kernelDecides && peer.own {
			return errProceed // The server then sees who really called.
		}
		address = peer.address
	case unix.AF_INET, unix.AF_INET6:
		if err := s.judgeEndpoint(protocolOf(described), address); err != nil {
			return err
		}
	case unix.AF_UNSPEC: // This disconnects.
	default:
		// The supervisor's privileges must not open other families. A netlink address of zeros is the kernel's.
		if len(bytes.Trim(address[2:], "\x00")) > 0 {
			return unix.EACCES
		}
	}
	if !s.borrows {
		return errProceed
	}
	return c.connect(socket, address)
}

// address copies the address argument of bind or connect.
func (c *call) address() ([]byte, error) {
	size := c.integer(2)
	if size < 2 || size > maxAddress {
		return nil, unix.EINVAL
	}
	address, err := c.read(1, make([]byte, size))
	if err == nil && len(address) < size {
		err = unix.EFAULT
	}
	return address, err
}

// connect waits as the caller would have: until the socket is connected, or a signal interrupts it.
func (c *call) connect(socket int, address []byte) error {
	if flags, _ := unix.FcntlInt(uintptr(socket), unix.F_GETFL, 0); flags&unix.O_NONBLOCK != 0 {
		return connect(socket, address)
	}
	kept, err := unix.FcntlInt(uintptr(socket), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		defer unix.Close(kept)
		done <- connect(kept, address)
	}()
	// A unix address names a descriptor that is closed on return, and such a wait is short.
	if familyOf(address) == unix.AF_UNIX {
		return <-done
	}
	for {
		select {
		case err := <-done:
			return err
		case <-time.After(100 * time.Millisecond):
			if !c.waiting() || c.signalled() {
				return unix.EINTR
			}
		}
	}
}

func connect(socket int, address []byte) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(&address[0])), uintptr(len(address)))
		if !errors.Is(errno, unix.EINTR) {
			return failure(errno)
		}
	}
}

// signalled says whether a signal waits for the caller.
func (c *call) signalled() bool {
	status := readSmall(c.proc("status"))
	set := func(name string) uint64 {
		bits, _ := strconv.ParseUint(field(status, name), 16, 64)
		return bits
	}
	return (set("SigPnd")|set("ShdPnd"))&^set("SigBlk") != 0
}

// protocolOf returns the kernel's name for the protocol of a socket in /proc, such as "TCP" or "UDPv6".
func protocolOf(descriptor string) string {
	name := make([]byte, 32)
	_, _ = unix.Getxattr(descriptor, "system.sockprotoname", name)
	return unix.ByteSliceToString(name)
}

// onBind notes the command's unix sockets. One for datagrams never listens.
func (s *supervisor) onBind(c *call) error {
	if address, err := c.address(); err == nil && familyOf(address) == unix.AF_UNIX {
		s.noteSocket(c.descriptor(0))
	}
	return errProceed
}

// onListen notes the command's servers, and keeps them from other machines unless the network is open.
func (s *supervisor) onListen(c *call) error {
	s.noteSocket(c.descriptor(0))
	if s.Plan.Network == OpenNetwork || !s.borrows {
		return errProceed
	}
	socket, err := c.borrow(0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	if family, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_DOMAIN); family != unix.AF_UNIX {
		if device, _ := unix.GetsockoptString(socket, unix.SOL_SOCKET, unix.SO_BINDTODEVICE); device != "lo" {
			if err := unix.BindToDevice(socket, "lo"); err != nil {
				return err
			}
		}
	}
	return unix.Listen(socket, c.integer(1))
}

func (s *supervisor) noteSocket(descriptor string) {
	var stat unix.Stat_t
	var system unix.Statfs_t
	fd, err := unix.Open(descriptor, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	// A file elsewhere could have the same number as someone else's socket.
	if unix.Fstat(fd, &stat) == nil && unix.Fstatfs(fd, &system) == nil && system.Type == unix.SOCKFS_MAGIC {
		s.sockets.Store(uint32(stat.Ino), true)
		s.session.add(socketMember(uint32(stat.Ino)))
	}
}

// owns says whether the command made a socket.
func (s *supervisor) owns(inode uint32) bool {
	_, own := s.sockets.Load(inode)
	return own
}

// mayUse says whether the command may connect to a socket, because of who made it.
func (s *supervisor) mayUse(inode uint32) bool {
	return s.owns(inode) || s.Plan.Network != NoNetwork && s.session.has(socketMember(inode))
}
