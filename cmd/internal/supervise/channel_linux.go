package supervise

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
)

const (
	backlog = 64
	// maxMessage is more than the kernel lets a program's arguments and environment take.
	maxMessage = 16 << 20
	// maxServed bounds the programs that one launch has running outside at a time.
	maxServed = 16
)

// channel is a listening socket.
type channel int

// Close wakes the goroutine that accepts, which closes the descriptor.
func (c channel) Close() error { return syscall.Shutdown(int(c), syscall.SHUT_RDWR) }

// listen answers on a socket in a folder. It binds through the folder's descriptor, since an address holds only 108 bytes.
func listen(folder string, answer func(message) reply) (io.Closer, error) {
	dir, err := syscall.Open(folder, syscall.O_RDONLY|syscall.O_DIRECTORY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	defer syscall.Close(dir)
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	address := &syscall.SockaddrUnix{Name: "/proc/self/fd/" + strconv.Itoa(dir) + "/" + socketName}
	if err := errors.Join(syscall.Bind(fd, address), syscall.Listen(fd, backlog)); err != nil {
		return nil, errors.Join(err, syscall.Close(fd))
	}
	go accept(fd, answer)
	return channel(fd), nil
}

func accept(listener int, answer func(message) reply) {
	defer syscall.Close(listener)
	for places := make(chan struct{}, maxServed); ; {
		fd, _, err := syscall.Accept4(listener, syscall.SOCK_CLOEXEC)
		if errors.Is(err, syscall.EINTR) || errors.Is(err, syscall.ECONNABORTED) {
			continue
		} else if err != nil {
			return
		}
		places <- struct{}{}
		go func() {
			defer func() { <-places }()
			receive(fd, answer)
		}()
	}
}

// receive reads the sender's three streams and then its message.
func receive(fd int, answer func(message) reply) {
	streams := receiveStreams(fd)
	conn := os.NewFile(uintptr(fd), socketName)
	defer conn.Close()
	defer syscall.Shutdown(fd, syscall.SHUT_RDWR) //nolint:errcheck // it only wakes the reader below
	for _, stream := range streams {
		defer stream.Close()
	}
	var m message
	if len(streams) != len(m.streams) || json.NewDecoder(io.LimitReader(conn, maxMessage)).Decode(&m) != nil {
		return
	}
	gone := make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, conn) // the sender says no more
		close(gone)
	}()
	m.streams, m.gone = [3]*os.File(streams), gone
	_ = json.NewEncoder(conn).Encode(answer(m)) // the sender may have ended
}

func receiveStreams(fd int) (streams []*os.File) {
	control := make([]byte, syscall.CmsgSpace(3*4))
	_, n, _, _, err := syscall.Recvmsg(fd, make([]byte, 1), control, syscall.MSG_CMSG_CLOEXEC)
	if err != nil {
		return nil
	}
	parts, _ := syscall.ParseSocketControlMessage(control[:n]) // a bad one yields no streams
	for _, part := range parts {
		fds, _ := syscall.ParseUnixRights(&part)
		for _, fd := range fds {
			streams = append(streams, os.NewFile(uintptr(fd), "stream"))
		}
	}
	return streams
}

// send hands this process's streams, folder and environment to the supervisor, and waits for its reply.
func send(socket string, m message) (r reply, err error) {
	if m.Dir, err = filepath.Abs(m.Dir); err != nil {
		return r, err
	}
	m.Env = os.Environ()
	fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return r, err
	}
	conn := os.NewFile(uintptr(fd), socketName)
	defer conn.Close()
	if err := connect(fd, socket); err != nil {
		return r, err
	}
	if err := syscall.Sendmsg(fd, []byte{0}, syscall.UnixRights(0, 1, 2), nil, 0); err != nil {
		return r, err
	}
	if err := json.NewEncoder(conn).Encode(m); err != nil {
		return r, err
	}
	if json.NewDecoder(conn).Decode(&r) != nil {
		return r, errNoAnswer
	}
	return r, nil
}

// connect goes through the socket's folder, whose path may be too long for an address.
func connect(fd int, socket string) error {
	back, err := os.Open(".")
	if err != nil {
		return err
	}
	defer back.Close()
	if err := syscall.Chdir(filepath.Dir(socket)); err != nil {
		return err
	}
	return errors.Join(syscall.Connect(fd, &syscall.SockaddrUnix{Name: filepath.Base(socket)}), back.Chdir())
}
