//go:build conformance

package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/universal-agent-harness/uah/internal/confine"
)

// tools are the programs that scripts use for what a shell cannot do.
var tools = map[string]func(args []string) error{
	"launch":           launch,
	"say-tier":         func([]string) error { _, err := fmt.Println(confine.Available()); return err },
	"unseen":           unseen,
	"dial":             dial,
	"dial-multipath":   func(args []string) error { return dialRaw(unix.IPPROTO_MPTCP, args[0], unix.Connect) },
	"dial-blocking":    func(args []string) error { return dialRaw(0, args[0], unix.Connect) },
	"dial-fast-open":   func(args []string) error { return dialRaw(0, args[0], fastOpen) },
	"dial-racing":      dialRacing,
	"send-datagram":    sendDatagram,
	"send-from-pair":   sendFromPair,
	"listen":           listen,
	"answer-own-calls": answerOwnCalls,
	"open-ring":        openRing,
	"use-keyring":      useKeyring,
	"type-in":          func([]string) error { return unix.IoctlSetPointerInt(0, unix.TIOCSTI, 'x') },
	"trace":            func(args []string) error { return unix.PtraceSeize(number(args[0])) },
	"signal-thread":    func(args []string) error { return unix.Tgkill(number(args[0]), number(args[0]), unix.SIGTERM) },
	"raise-stop":       raiseStop,
	"signal-pidfd":     signalByDescriptor,
	"signal-owner":     signalOwner,
	"lower-limit": func(args []string) error {
		return unix.Prlimit(number(args[0]), unix.RLIMIT_CPU, &unix.Rlimit{Cur: 9, Max: 9}, nil)
	},
	"count-interrupts": countInterrupts,
	"new-terminal":     func([]string) error { _, _, err := openTerminal(); return err },
}

func runTool(tool func([]string) error) {
	if err := tool(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, os.Args[0]+":", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func number(text string) int {
	n, err := strconv.Atoi(text)
	if err != nil || n <= 1 {
		panic("not a process of the test's: " + text)
	}
	return n
}

func launch(args []string) error {
	var plan confine.Plan
	if err := json.Unmarshal([]byte(os.Getenv("PLAN")), &plan); err != nil {
		return err
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	result, err := confine.StandBy(here.tier).Run(cmd, plan, here.tier)
	if err == nil {
		result.Exit()
	}
	return err
}

// unseen uses a call that the supervisor does not watch. It stands for a program that outraces the supervisor.
func unseen(args []string) error {
	how := map[string]unix.OpenHow{"read": {}, "write": {Flags: unix.O_WRONLY | unix.O_CREAT, Mode: 0o644}}[args[0]]
	_, err := unix.Openat2(unix.AT_FDCWD, args[1], &how)
	return err
}

func greet(listener net.Listener, greeting string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		fmt.Fprintln(client, greeting)
		client.Close()
	}
}

// answerDatagrams creates a file when it hears anything.
func answerDatagrams(socket net.PacketConn, file string) {
	if _, _, err := socket.ReadFrom(make([]byte, 16)); err == nil {
		_ = os.WriteFile(file, []byte("heard\n"), 0o644)
	}
}

// listen serves until it is killed, and writes its address to a file.
func listen(args []string) error {
	network, address, file := args[0], args[1], args[2]
	if network == "udp" || network == "unixgram" {
		socket, err := net.ListenPacket(network, address)
		if err == nil {
			err = os.WriteFile(file, []byte(socket.LocalAddr().String()+"\n"), 0o644)
			answerDatagrams(socket, "heard")
		}
		return err
	}
	listener, err := net.Listen(network, address)
	if err == nil {
		err = os.WriteFile(file, []byte(listener.Addr().String()+"\n"), 0o644)
		time.AfterFunc(2*time.Minute, func() { listener.Close() })
		greet(listener, "own")
	}
	return err
}

func dial(args []string) error {
	server, err := net.DialTimeout(args[0], args[1], time.Minute)
	if err == nil {
		_, err = io.Copy(os.Stdout, server)
	}
	return err
}

func sockaddr(address string) *unix.SockaddrInet4 {
	parsed := netip.MustParseAddrPort(address)
	return &unix.SockaddrInet4{Addr: parsed.Addr().As4(), Port: int(parsed.Port())}
}

func dialRaw(protocol int, address string, connect func(int, unix.Sockaddr) error) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, protocol)
	if err != nil {
		return err
	}
	return connect(socket, sockaddr(address))
}

func fastOpen(socket int, to unix.Sockaddr) error {
	return unix.Sendto(socket, []byte("x"), unix.MSG_FASTOPEN, to)
}

// dialRacing changes the address while each connect is judged, and succeeds if it ever reaches the second.
func dialRacing(args []string) error {
	allowed, forbidden := sockaddr(args[0]), sockaddr(args[1])
	address := &unix.RawSockaddrInet4{Family: unix.AF_INET, Port: uint16(allowed.Port<<8 | allowed.Port>>8)}
	go func() {
		for {
			address.Addr = allowed.Addr
			runtime.Gosched()
			address.Addr = forbidden.Addr
			runtime.Gosched()
		}
	}()
	for range 300 {
		socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
		if err != nil {
			return err
		}
		_, _, _ = unix.Syscall(unix.SYS_CONNECT, uintptr(socket), uintptr(unsafe.Pointer(address)), unix.SizeofSockaddrInet4)
		if peer, err := unix.Getpeername(socket); err == nil && peer.(*unix.SockaddrInet4).Addr == forbidden.Addr {
			return nil
		}
		unix.Close(socket)
		time.Sleep(10 * time.Microsecond)
	}
	return errors.New("never got through")
}

// sendDatagram does not connect first.
func sendDatagram(args []string) error {
	family, to := unix.AF_UNIX, unix.Sockaddr(&unix.SockaddrUnix{Name: args[1]})
	if args[0] == "udp" {
		family, to = unix.AF_INET, sockaddr(args[1])
	}
	socket, err := unix.Socket(family, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendmsg(socket, []byte("x"), nil, to, 0)
}

func sendFromPair(args []string) error {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	return unix.Sendmsg(pair[0], []byte("x"), nil, &unix.SockaddrUnix{Name: args[0]}, 0)
}

func answerOwnCalls([]string) error {
	runtime.LockOSThread()
	program := unix.SockFprog{Len: 1, Filter: &unix.SockFilter{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW}}
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER, uintptr(unsafe.Pointer(&program)))
	return errors.Join(err, failure(errno))
}

func openRing([]string) error {
	var parameters [120]byte
	_, _, errno := unix.Syscall(unix.SYS_IO_URING_SETUP, 1, uintptr(unsafe.Pointer(&parameters)), 0)
	return failure(errno)
}

func useKeyring([]string) error {
	_, err := unix.AddKey("user", "canary", []byte("canary"), unix.KEY_SPEC_PROCESS_KEYRING)
	return err
}

func signalByDescriptor(args []string) error {
	process, err := unix.PidfdOpen(number(args[0]), 0)
	if err != nil {
		return err
	}
	return unix.PidfdSendSignal(process, unix.SIGTERM, nil, 0)
}

// signalOwner has the kernel send SIGIO, which kills, to the owner of a pipe.
func signalOwner(args []string) error {
	var pipe [2]int
	err := unix.Pipe(pipe[:])
	_, ownerErr := unix.FcntlInt(uintptr(pipe[0]), unix.F_SETOWN, number(args[0]))
	_, asyncErr := unix.FcntlInt(uintptr(pipe[0]), unix.F_SETFL, unix.O_ASYNC)
	_, writeErr := unix.Write(pipe[1], []byte("x"))
	return errors.Join(err, ownerErr, asyncErr, writeErr)
}

// raiseStop stops this process through the call that glibc's raise makes, or the one that musl's does.
func raiseStop(args []string) error {
	runtime.LockOSThread()
	if args[0] == "tgkill" {
		return unix.Tgkill(os.Getpid(), unix.Gettid(), unix.SIGTSTP)
	}
	_, _, errno := unix.Syscall(unix.SYS_TKILL, uintptr(unix.Gettid()), uintptr(unix.SIGTSTP), 0)
	return failure(errno)
}

func countInterrupts([]string) error {
	interrupts := make(chan os.Signal, 8)
	signal.Notify(interrupts, os.Interrupt)
	fmt.Println("counting")
	<-interrupts
	time.Sleep(300 * time.Millisecond)
	_, err := fmt.Println("interrupts:", 1+len(interrupts))
	return err
}

func openTerminal() (keyboard, terminal *os.File, err error) {
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	index, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	if err = errors.Join(err, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0)); err != nil {
		return nil, nil, err
	}
	name := "/dev/pts/" + strconv.Itoa(index)
	other, err := unix.Open(name, unix.O_RDWR|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
	return os.NewFile(uintptr(fd), "keyboard"), os.NewFile(uintptr(other), name), err
}
