package supervise

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// proxy is a loopback port that listens from the start. The process behind it is started only
// once the command connects, since most commands never do.
type proxy struct {
	listener *os.File
	port     int

	once    sync.Once
	process *exec.Cmd
	// keeper is where the proxy reads the id of the process whose end is its own.
	keeper *os.File
}

// proxyPort returns the port of the line's proxy, which the programs that are served for it share.
func (s *supervisor) proxyPort() (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.proxy != nil {
		return s.proxy.port, nil
	}
	fd, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	p := &proxy{listener: os.NewFile(uintptr(fd), "proxy")}
	err = errors.Join(syscall.Bind(fd, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}), syscall.Listen(fd, syscall.SOMAXCONN))
	address, unnamed := syscall.Getsockname(fd)
	if err := errors.Join(err, unnamed); err != nil {
		return 0, errors.Join(err, p.listener.Close())
	}
	p.port, s.proxy = address.(*syscall.SockaddrInet4).Port, p
	go func() {
		waiting := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		for _, err := unix.Poll(waiting, -1); errors.Is(err, unix.EINTR); {
			_, err = unix.Poll(waiting, -1)
		}
		p.start(s)
	}()
	return p.port, nil
}

// start detaches the proxy wholly: a client waits for every process that holds one of its pipes.
// If it cannot start, the port closes, and the command reaches nothing.
func (p *proxy) start(s *supervisor) {
	p.once.Do(func() {
		defer p.listener.Close()
		theirs, ours, err := os.Pipe()
		if err != nil {
			return
		}
		defer theirs.Close()
		cmd := exec.Command(s.uah, ProxyCommand, s.line.order.Root, strconv.FormatInt(s.line.order.Launch, 10))
		cmd.Dir, cmd.Stdin, cmd.ExtraFiles, cmd.SysProcAttr = "/", theirs, []*os.File{p.listener}, &syscall.SysProcAttr{Setsid: true}
		if cmd.Start() == nil {
			p.process, p.keeper = cmd, ours
		}
	})
}

// stopProxy lets the proxy end: now, or with the process that keeps the command's background jobs.
// It reports whether the proxy has run.
func (s *supervisor) stopProxy(jobs int) bool {
	s.mu.Lock()
	p := s.proxy
	s.mu.Unlock()
	if p == nil {
		return false
	}
	if jobs != 0 {
		p.start(s)
	}
	p.once.Do(func() {})
	if p.process == nil {
		return false
	}
	if jobs != 0 {
		_, _ = p.keeper.WriteString(strconv.Itoa(jobs)) // a proxy that has ended needs no keeper
	}
	p.keeper.Close()
	return true
}
