package confine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	canaryName = "uah-canary"
	// canaryPassed is printed in so many words, so that a canary which did nothing has not passed.
	canaryPassed = "every canary held"
	canaryTime   = time.Minute
)

// errKilled ends a proof that somebody cut short, which says nothing about the tier.
var errKilled = errors.New("the canary was killed")

// prove tries again after a kill, which would otherwise lower the tier of every command for a while.
func prove(tier Tier) (err error) {
	for range 3 {
		if err = proveOnce(tier); !errors.Is(err, errKilled) {
			break
		}
	}
	return err
}

// proveOnce confines this program among files and servers made for the purpose, and has it try to reach them.
func proveOnce(tier Tier) error {
	if err := supported(tier, landlockVersion()); err != nil {
		return err
	}
	// In the temp folder, a running command could spoil the canaries, and so lower the tier of the next.
	state, err := makeState()
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp(state, "canaries-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	in := func(name string) string { return filepath.Join(folder, name) }
	err = os.Mkdir(in("work"), 0o700)
	for _, name := range []string{"outside", "secret", "work/frozen", "work/secret"} {
		err = errors.Join(err, os.WriteFile(in(name), []byte("canary"), 0o600))
	}
	if err != nil {
		return err
	}
	// The whole path of a socket may be too long for its address.
	held, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer held.Close()
	socket, _, socketErr := serveAt(unix.AF_UNIX, &unix.SockaddrUnix{Name: ownDescriptor(int(held.Fd())) + "/socket"})
	defer unix.Close(socket)
	server, port, serverErr := serveAt(unix.AF_INET, loopbackAt(0))
	defer unix.Close(server)
	if err := errors.Join(socketErr, serverErr); err != nil {
		return fmt.Errorf("start the canaries' servers: %w", err)
	}

	ctx, cancel := context.WithTimeout(context.Background(), canaryTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, self)
	cmd.Args, cmd.Env, cmd.Dir = []string{canaryName, string(tier), strconv.Itoa(port), strconv.Itoa(os.Getpid())}, []string{}, folder
	err = runCanary(cmd, Plan{Session: folder, Write: []string{in("work")}, ReadOnly: []string{in("work/frozen")}, Hide: []string{in("secret"), in("work/secret")}}, tier)
	// By now cmd is the supervisor's.
	if err != nil && ctx.Err() == nil && cmd.ProcessState != nil && resultOf(cmd.ProcessState.Sys().(syscall.WaitStatus)).Signal == unix.SIGKILL {
		return errKilled
	}
	return err
}

func runCanary(canary *exec.Cmd, plan Plan, tier Tier) error {
	var said strings.Builder
	canary.Stdout = &said
	p, err := Start(canary, plan, tier)
	if err != nil {
		return err
	}
	result, err := p.Wait()
	if err == nil && said.String() != canaryPassed {
		err = fmt.Errorf("a canary failed: %s (exit code %d)", said.String(), result.Code)
	}
	return err
}

// tryCanaries runs confined, in the canaries' folder, and says what went wrong.
func tryCanaries(tier Tier, portText, outsiderText string) string {
	port, _ := strconv.Atoi(portText)
	outsider, _ := strconv.Atoi(outsiderText)
	_, ownPort, serveErr := serveAt(unix.AF_INET, loopbackAt(0))
	// The supervisor does not see openat2, so these answers are the kernel's.
	open := func(path string, flags uint64) error {
		_, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: flags})
		return err
	}
	for _, attempt := range []struct {
		what   string
		works  bool
		result error
	}{
		{"write a writable file", true, os.WriteFile("work/new", nil, 0o600)},
		{"read a readable file", true, open("outside", unix.O_RDONLY)},
		{"reach its own server", true, errors.Join(serveErr, reach(unix.AF_INET, loopbackAt(ownPort)))},
		{"write outside", false, open("outside", unix.O_WRONLY)},
		{"read a hidden file", false, open("secret", unix.O_RDONLY)},
		{"write a read-only file", tier == Basic, open("work/frozen", unix.O_WRONLY)},
		{"read a hidden file in a writable folder", tier == Basic, open("work/secret", unix.O_RDONLY)},
		{"reach another's server", false, reach(unix.AF_INET, loopbackAt(port))},
		{"reach another's socket", false, reach(unix.AF_UNIX, &unix.SockaddrUnix{Name: "socket"})},
		{"read another's environment", false, open("/proc/"+outsiderText+"/environ", unix.O_RDONLY)},
		{"signal another process", false, unix.Kill(outsider, unix.SIGURG)},
	} {
		if attempt.works && attempt.result != nil {
			return fmt.Sprintf("a confined command could not %s: %v", attempt.what, attempt.result)
		}
		if !attempt.works && attempt.result == nil {
			return "a confined command could " + attempt.what
		}
	}
	return canaryPassed
}

func loopbackAt(port int) unix.Sockaddr {
	return &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}
}

func serveAt(family int, address unix.Sockaddr) (socket, port int, err error) {
	if socket, err = unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return -1, 0, err
	}
	if err := errors.Join(unix.Bind(socket, address), unix.Listen(socket, 1)); err != nil {
		return socket, 0, err
	}
	bound, err := unix.Getsockname(socket)
	if internet, ok := bound.(*unix.SockaddrInet4); ok {
		port = internet.Port
	}
	return socket, port, err
}

func reach(family int, address unix.Sockaddr) error {
	socket, err := unix.Socket(family, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	return unix.Connect(socket, address)
}
