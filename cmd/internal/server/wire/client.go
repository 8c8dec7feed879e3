//go:build unix

package wire

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

const (
	// lockPatience is far longer than anyone holds the lock.
	lockPatience = 2 * time.Second
	// maxSocketPath fits every system's sockaddr_un.
	maxSocketPath = 100
	backlog       = 1024
)

// Ask gets the reply from the worktree's server, which it starts from the program uah if none is running.
func Ask(uah string, request Request) (runtimes.Reply, error) {
	root := guessRoot(request)
	if root == "" {
		return runtimes.Reply{}, errors.New("there is no worktree to serve")
	}
	if request.IfGoverned {
		if _, err := os.Lstat(filepath.Join(root, ".uah")); err != nil {
			return runtimes.Reply{}, err // no server is left in a repository that may not want one
		}
	}
	response, err := exchange(uah, root, request)
	if err == nil && response.Elsewhere != "" {
		response, err = exchange(uah, response.Elsewhere, request)
	}
	if err == nil && response.Elsewhere != "" {
		err = errors.New("the servers disagree about the worktree")
	}
	return response.Reply, err
}

func exchange(uah, root string, request Request) (Response, error) {
	socket, err := Address(uah, root, request.Env)
	if err != nil {
		return Response{}, err
	}
	c, err := dial(socket)
	if err != nil {
		c, err = start(uah, root, socket)
	}
	if err != nil {
		return Response{}, err
	}
	defer syscall.Close(int(c))
	var response Response
	if err = request.Send(c); err == nil {
		response, err = ReceiveResponse(c)
	}
	if errors.Is(err, syscall.EAGAIN) {
		_ = os.Remove(socket) // the next hook starts a server that answers
	}
	return response, err
}

// conn is a blocking socket. An os.File would bring in the poller, for one exchange.
type conn int

func (c conn) Read(p []byte) (int, error) {
	for {
		switch n, err := syscall.Read(int(c), p); {
		case err == syscall.EINTR:
		case err == nil && n == 0:
			return 0, syscall.ECONNRESET
		default:
			return max(n, 0), err
		}
	}
}

func (c conn) Write(p []byte) (done int, err error) {
	for done < len(p) && (err == nil || err == syscall.EINTR) {
		var n int
		n, err = syscall.Write(int(c), p[done:])
		done += max(n, 0)
	}
	return done, err
}

func dial(socket string) (conn, error) {
	if err := private(filepath.Dir(socket)); err != nil {
		return 0, err
	}
	fd, err := open(socket, func(fd int, address syscall.Sockaddr) error {
		timeout := syscall.NsecToTimeval(Patience.Nanoseconds())
		return errors.Join(
			syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_RCVTIMEO, &timeout),
			syscall.SetsockoptTimeval(fd, syscall.SOL_SOCKET, syscall.SO_SNDTIMEO, &timeout),
			syscall.Connect(fd, address))
	})
	return conn(fd), err
}

// private makes sure that nobody else can have put a socket in dir, or can reach one there.
func private(dir string) error {
	var info syscall.Stat_t
	if err := syscall.Stat(dir, &info); err != nil {
		return err
	}
	if int(info.Uid) != os.Geteuid() || info.Mode&0o077 != 0 {
		return errors.New(dir + " is not private")
	}
	return nil
}

// open makes a socket and lets use connect or bind it. A path that is too long
// for an address is reached from inside its folder.
func open(socket string, use func(fd int, address syscall.Sockaddr) error) (int, error) {
	if len(socket) > maxSocketPath {
		back, err := syscall.Open(".", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
		if err != nil {
			return 0, err
		}
		defer syscall.Close(back)
		if err := syscall.Chdir(filepath.Dir(socket)); err != nil {
			return 0, err
		}
		defer syscall.Fchdir(back) //nolint:errcheck // it was the working directory a moment ago
		socket = filepath.Base(socket)
	}
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return 0, err
	}
	syscall.CloseOnExec(fd)
	if err := use(fd, &syscall.SockaddrUnix{Name: socket}); err != nil {
		syscall.Close(fd)
		return 0, err
	}
	return fd, nil
}
