//go:build unix

package wire

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	// ListenerFD is where a server finds its socket, already listening.
	ListenerFD = 3
	// maxInheritedFD is past any descriptor that a runtime leaves open by mistake.
	maxInheritedFD = 256
)

// start connects to a new server, unless a racing hook has just started one.
// The hook itself listens and hands the socket on, so nobody has to wait for a
// server to be ready, and one that dies at once just closes the connection.
func start(uah, root, socket string) (conn, error) {
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, err
	}
	if err := private(dir); err != nil {
		return 0, err
	}
	unlock, err := Lock(socket)
	if err != nil {
		return 0, err
	}
	defer unlock()
	if c, err := dial(socket); err == nil {
		return c, nil
	}
	_ = os.Remove(socket) // left by a server that was killed
	listener, err := open(socket, func(fd int, address syscall.Sockaddr) error {
		if err := syscall.Bind(fd, address); err != nil {
			return err
		}
		return errors.Join(os.Chmod(socket, 0o600), syscall.Listen(fd, backlog))
	})
	if err != nil {
		return 0, err
	}
	defer syscall.Close(listener)
	if err := spawn(uah, root, socket, listener); err != nil {
		return 0, errors.Join(err, os.Remove(socket))
	}
	return dial(socket)
}

// spawn detaches the server wholly: a runtime waits for every process that holds one of its pipes.
func spawn(uah, root, socket string, listener int) error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	for fd := 3; fd < maxInheritedFD; fd++ {
		syscall.CloseOnExec(fd)
	}
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool { return !isInherited(variable) })
	_, err = syscall.ForkExec(uah, []string{uah, "hook-server", root, socket}, &syscall.ProcAttr{
		Dir: "/", Env: env, Files: []uintptr{null.Fd(), null.Fd(), null.Fd(), ListenerFD: uintptr(listener)},
		Sys: &syscall.SysProcAttr{Setsid: true},
	})
	return err
}

// Lock keeps others from making or removing a socket until unlock is called.
func Lock(socket string) (unlock func(), err error) {
	dir, err := os.Open(filepath.Dir(socket))
	if err != nil {
		return nil, err
	}
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		err := syscall.Flock(int(dir.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
		if err == nil {
			return func() { dir.Close() }, nil
		}
		if err != syscall.EWOULDBLOCK || time.Since(start) > lockPatience {
			return nil, errors.Join(err, dir.Close())
		}
	}
}
