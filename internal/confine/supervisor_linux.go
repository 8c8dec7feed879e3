package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	supervisorName = "uah-supervisor"
	// lineVariable holds the descriptor of the supervisor's line. Those below it are the command's.
	lineVariable = "UAH_SUPERVISOR"
	briefCommand = 10 * time.Millisecond
)

// The supervisor and the canary are the same program as their caller. Taking over here, before main,
// lets any program that imports this package confine commands, tests included.
func init() {
	switch {
	case len(os.Args) == 1 && os.Args[0] == supervisorName:
		if fd, err := strconv.Atoi(os.Getenv(lineVariable)); err == nil {
			supervise(fd)
			os.Exit(0)
		}
	case len(os.Args) == 4 && os.Args[0] == canaryName:
		fmt.Print(tryCanaries(Tier(os.Args[1]), os.Args[2], os.Args[3]))
		os.Exit(0)
	}
}

// supervisor is the parent of one confined command. It is not confined itself.
type supervisor struct {
	order
	line    *line
	mounts  mounts
	absent  []string
	session *session
	denials denials
	watch   watch
	adopt   sync.Once

	// command is the command's process id while it runs, and otherwise 0.
	command atomic.Int64
	// caught holds when each signal last reached the supervisor itself.
	caught sync.Map
	// sentStop says that one of the command's processes has sent a stop signal since the command last stopped.
	sentStop atomic.Bool
	// abandoned says that the caller has hung up.
	abandoned atomic.Bool

	borrows         bool
	sockets         sync.Map // the inode numbers of the command's own
	allowedSockets  []fileID
	datagramCalls   chan *call
	datagramAnswers chan error
}

func supervise(lineFD int) {
	s := &supervisor{line: newLine(lineFD)}
	signals, catching := make(chan os.Signal, 16), make(chan struct{})
	go func() {
		catch(signals, append(passedOn, unix.SIGTSTP, unix.SIGTTIN, unix.SIGTTOU))
		close(catching)
	}()
	closeInherited(lineFD)
	var err error
	if s.order, err = s.line.receiveOrder(); err != nil {
		return
	}
	rules, err := s.prepare(lineFD)
	if err != nil {
		_ = s.line.sendReport(report{Failure: err.Error()})
		return
	}
	<-catching
	for len(signals) > 0 {
		<-signals // The command missed it, so the caller's copy must be passed on.
	}
	started := s.start(rules, lineFD)
	if started.Pid == 0 {
		_ = s.line.sendReport(started)
		return
	}
	s.command.Store(int64(started.Pid))
	_ = s.line.sendReport(started) // If the caller is gone, the next read says so.
	releaseStreams(lineFD)
	go func() {
		for signal := range signals {
			s.caught.Store(signal, time.Now())
		}
	}()
	go s.takeRequests()
	// Most commands are over before these are needed, and each takes a thread.
	time.AfterFunc(briefCommand, func() {
		go s.mounts.maintain()
		s.watchAbsent()
	})
	s.finish(s.waitForCommand(started.Pid))
}

// closeInherited closes what the caller left open by accident. A descriptor is a way round every rule on paths.
func closeInherited(lineFD int) {
	unix.CloseOnExec(lineFD)
	for _, name := range namesIn("/proc/self/fd", -1) {
		fd, _ := strconv.Atoi(name)
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); err == nil && fd > lineFD && flags&unix.FD_CLOEXEC == 0 {
			unix.Close(fd)
		}
	}
}

// releaseStreams lets a reader see the end of the output as soon as the command's own processes have closed it.
func releaseStreams(streams int) {
	null, _ := unix.Open("/dev/null", unix.O_RDWR|unix.O_CLOEXEC, 0)
	for fd := range streams {
		_ = unix.Dup3(null, fd, 0)
	}
}

func (s *supervisor) prepare(streams int) (rules *ruleset, err error) {
	if s.session, err = joinSession(s.State, s.Plan.Session, s.Tier); err != nil {
		return nil, err
	}
	s.absent, s.allowedSockets, s.borrows = s.Layout.absent(), allowedSockets(s.Layout), canBorrow()
	s.watch.absent = slices.Clone(s.absent)
	if s.Tier == Full {
		folder, err := unix.Getwd()
		if err != nil {
			return nil, fmt.Errorf("find the current folder: %w", err)
		}
		s.mounts.layout = s.Layout
		if err := s.mounts.arrange(s.State); err != nil {
			return nil, err
		}
		// Until it is entered again, the current folder lies beneath the new mounts.
		if err := unix.Chdir(folder); err != nil {
			return nil, fmt.Errorf("enter %s: %w", folder, err)
		}
	}
	// The thread that starts the command shares its rules for a moment, and must not be traced by it.
	if err := errors.Join(unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0), unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)); err != nil {
		return nil, err
	}
	return newRuleset(s.order, streams)
}

// start confines one thread and starts the command from it. The thread ends with its goroutine.
func (s *supervisor) start(rules *ruleset, streams int) report {
	started := make(chan report)
	go func() {
		runtime.LockOSThread()
		listener, err := s.confineThread(rules)
		if err != nil {
			started <- report{Failure: err.Error()}
			return
		}
		go s.serve(listener)
		attr := syscall.ProcAttr{Env: s.Env}
		for fd := range streams {
			attr.Files = append(attr.Files, uintptr(fd))
		}
		pid, err := syscall.ForkExec(s.Path, s.Args, &attr)
		if err != nil {
			errno, _ := errors.AsType[syscall.Errno](err)
			started <- report{Errno: errno, Failure: err.Error()}
			return
		}
		started <- report{Pid: pid}
	}()
	return <-started
}

func (s *supervisor) confineThread(rules *ruleset) (listener int, err error) {
	var keep uint32
	if os.Geteuid() == 0 {
		keep = rootKeeps
	}
	if s.mounts.sealed {
		keep &^= 1 << unix.CAP_DAC_OVERRIDE
	}
	if err := dropPrivileges(keep); err != nil {
		return -1, fmt.Errorf("drop privileges: %w", err)
	}
	if err := rules.enforce(); err != nil {
		return -1, fmt.Errorf("apply Landlock: %w", err)
	}
	// Watching every read is slow, so it is done only where nothing else hides a file.
	watchReads := s.Tier == Basic && slices.ContainsFunc(s.Layout, func(p place) bool {
		return p.has(markHide) && s.Layout.beneathWritable(p.path) && s.Layout.access(p.path) == hidden
	})
	return install(newFilter(s.order, watchReads))
}
