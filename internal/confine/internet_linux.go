package confine

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// endpoint is an address of 4 or 16 bytes, and a port.
type endpoint struct {
	address []byte
	port    int
}

func familyOf(address []byte) int { return int(binary.NativeEndian.Uint16(address)) }

func newEndpoint(address, port []byte) endpoint {
	const mapped = "\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\xff\xff"
	return endpoint{bytes.TrimPrefix(address, []byte(mapped)), int(binary.BigEndian.Uint16(port))}
}

func (e endpoint) unspecified() bool { return len(bytes.Trim(e.address, "\x00")) == 0 }

func (e endpoint) loopback() bool {
	if len(e.address) == 4 {
		return e.address[0] == 127
	}
	return string(bytes.TrimLeft(e.address, "\x00")) == "\x01"
}

func (e endpoint) String() string {
	if a := e.address; len(a) == 4 {
		return fmt.Sprintf("%d.%d.%d.%d:%d", a[0], a[1], a[2], a[3], e.port)
	}
	if e.loopback() {
		return fmt.Sprintf("[::1]:%d", e.port)
	}
	var groups []string
	for pair := range slices.Chunk(e.address, 2) {
		groups = append(groups, fmt.Sprintf("%x", binary.BigEndian.Uint16(pair)))
	}
	return fmt.Sprintf("[%s]:%d", strings.Join(groups, ":"), e.port)
}

// judgeEndpoint returns nil if a socket may connect to a sockaddr_in or sockaddr_in6.
func (s *supervisor) judgeEndpoint(protocol string, address []byte) error {
	var to endpoint
	switch family := familyOf(address); {
	case s.Plan.Network == OpenNetwork:
		return nil
	case family == unix.AF_INET && len(address) >= 8:
		to = newEndpoint(address[4:8], address[2:])
	case family == unix.AF_INET6 && len(address) >= 24:
		to = newEndpoint(address[8:24], address[2:])
	default:
		return unix.EINVAL
	}
	const dns = 53
	switch {
	case strings.HasPrefix(protocol, "UDP"):
		// The socket is in an empty network. Programs also connect one only to sort addresses, which is no denial.
		if to.port == dns {
			s.denials.add(DeniedConnect, to.String())
		}
		return nil
	case !to.loopback() && !to.unspecified():
		return s.refuse(DeniedConnect, to.String())
	}
	return s.judgeLocalPort(to)
}

func (s *supervisor) judgeLocalPort(to endpoint) error {
	if s.Plan.Network == Proxied && (s.Plan.Loopback || slices.Contains(s.Plan.Ports, to.port)) {
		return nil
	}
	servers, err := tcpServers()
	if err != nil {
		return err
	}
	var result error = unix.ECONNREFUSED // A script may be waiting for its server to start.
	for _, server := range servers {
		// An IPv6 socket without an address takes IPv4 too.
		reaches := server.unspecified() && len(server.address) >= len(to.address) ||
			bytes.Equal(server.address, to.address) || to.unspecified()
		if server.port != to.port || !reaches {
			continue
		}
		if !s.mayUse(server.inode) {
			return s.refuse(DeniedConnect, to.String())
		}
		result = nil
	}
	return result
}

// onDatagramSocket gives a command whose network is restricted a socket in a network of its own.
// Each datagram can name its own receiver, so there is no connection to judge.
func (s *supervisor) onDatagramSocket(c *call) error {
	if s.Tier != Full {
		return s.refuse(DeniedConnect, "udp")
	}
	if s.datagramCalls == nil {
		s.datagramCalls, s.datagramAnswers = make(chan *call), make(chan error)
		go s.serveDatagramSockets()
	}
	s.datagramCalls <- c
	return <-s.datagramAnswers
}

// serveDatagramSockets moves one thread into a network that has only a loopback device, and makes sockets there.
func (s *supervisor) serveDatagramSockets() {
	runtime.LockOSThread()
	failed := unix.Unshare(unix.CLONE_NEWNET)
	if failed == nil {
		failed = raiseLoopback()
	}
	for c := range s.datagramCalls {
		if failed != nil {
			s.datagramAnswers <- s.refuse(DeniedConnect, "udp")
			continue
		}
		socket, err := unix.Socket(c.integer(0), c.integer(1)|unix.SOCK_CLOEXEC, c.integer(2))
		if err == nil {
			err = c.give(socket, uint32(c.integer(1)&unix.SOCK_CLOEXEC))
			unix.Close(socket)
		}
		s.datagramAnswers <- err
	}
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
