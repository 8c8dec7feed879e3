package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// self is the running image, which stays the same when uah is upgraded during a run.
const self = "/proc/self/exe"

var passedOn = []syscall.Signal{unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGUSR1, unix.SIGUSR2}

// launch is the caller's side of a confined command.
type launch struct {
	cmd   *exec.Cmd
	line  *line
	pid   int
	order order
	watch watch
	// alone is true if this program exists only to run the command. The command then waits for mayBegin to close.
	alone    bool
	mayBegin <-chan struct{}
}

// newLaunch starts a supervisor with cmd's folder, streams and attributes. It then waits for its command.
func newLaunch(cmd *exec.Cmd, tier Tier) (*launch, error) {
	l := &launch{cmd: cmd, order: order{Tier: tier, Landlock: landlockVersion()}}
	if err := supported(tier, l.order.Landlock); err != nil {
		return nil, err
	}
	if err := l.startSupervisor(tier); err != nil {
		return nil, err
	}
	return l, nil
}

// start runs the program, arguments and environment of command.
func (l *launch) start(command *exec.Cmd, plan Plan) (*Process, error) {
	o := l.order
	o.Path, o.Args, o.Env, o.Plan = command.Path, command.Args, command.Environ(), plan
	command.Process = l.cmd.Process
	if err := l.begin(o); err != nil {
		l.dismiss()
		l.endOrphans()
		return nil, err
	}
	return &Process{Pid: l.pid, signal: l.signal, accept: l.accept, wait: l.wait}, nil
}

// startAlone is start for a program that has no other work. It adopts what a killed supervisor would leave behind.
func (l *launch) startAlone(command *exec.Cmd, plan Plan, mayBegin <-chan struct{}) (*Process, error) {
	l.alone, l.mayBegin = true, mayBegin
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // Without it, orphans run on, and are still confined.
	return l.start(command, plan)
}

// endOrphans kills the command's processes if their supervisor did not end in order.
// It spares other sessions, since the engine's server has one.
func (l *launch) endOrphans() {
	if !l.alone || l.cmd.ProcessState == nil || l.cmd.ProcessState.Success() {
		return
	}
	session, _ := unix.Getsid(0)
	for killDescendants(func(p processStat) bool { return p.session == session }) {
		time.Sleep(time.Millisecond)
	}
}

func (l *launch) dismiss() {
	if l != nil {
		l.line.close()
		_ = l.cmd.Wait() // The supervisor ends when its line does.
	}
}

// startSupervisor turns cmd into the supervisor's, and starts it.
func (l *launch) startSupervisor(tier Tier) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	l.line = newLine(ends[0])
	theirs := os.NewFile(uintptr(ends[1]), "supervisor")
	defer theirs.Close()

	cmd := l.cmd
	cmd.Path, cmd.Args = self, []string{supervisorName}
	cmd.Env = []string{lineVariable + "=" + strconv.Itoa(3+len(cmd.ExtraFiles))}
	cmd.ExtraFiles = append(slices.Clone(cmd.ExtraFiles), theirs)
	if tier == Full {
		cmd.SysProcAttr = withNamespaces(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		l.line.close()
		return fmt.Errorf("start the supervisor: %w", err)
	}
	return nil
}

// withNamespaces asks for a user namespace only where one is needed, since it hides the owners of other users' files.
func withNamespaces(given *syscall.SysProcAttr) *syscall.SysProcAttr {
	var attr syscall.SysProcAttr
	if given != nil {
		attr = *given
	}
	attr.Cloneflags |= unix.CLONE_NEWNS
	uid, gid := os.Geteuid(), os.Getegid()
	if uid == 0 && capabilities()&(1<<unix.CAP_SYS_ADMIN) != 0 {
		return &attr
	}
	attr.Cloneflags |= unix.CLONE_NEWUSER
	attr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
	attr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_SYS_PTRACE, unix.CAP_NET_ADMIN}
	return &attr
}

// begin looks at the disk while the supervisor loads, and then has it start the command.
func (l *launch) begin(o order) (err error) {
	if o.State, err = makeState(); err == nil {
		o.Layout, err = newLayout(o.Plan, o.State, o.Tier)
	}
	if err != nil {
		return fmt.Errorf("confine %s: %w", o.Path, err)
	}
	if l.alone {
		<-l.mayBegin
	}
	var started report
	if err = l.line.sendOrder(o); err == nil {
		started, err = l.line.receiveReport()
	}
	switch {
	case err != nil:
		return fmt.Errorf("confine %s: the supervisor ended early: %w", o.Path, err)
	case started.Errno != 0:
		return &os.PathError{Op: "exec", Path: o.Path, Err: started.Errno}
	case started.Failure != "":
		return fmt.Errorf("confine %s: %s", o.Path, started.Failure)
	}
	l.pid, l.order, l.watch.absent = started.Pid, o, o.Layout.absent()
	return nil
}

func (l *launch) signal(s syscall.Signal) error { return l.line.sendRequest(request{Signal: s}) }

func (l *launch) accept(paths []string) {
	s := newSurvey()
	var resolved []string
	for _, path := range paths {
		if filepath.IsAbs(path) {
			resolved = append(resolved, s.resolve(path).path)
		}
	}
	l.watch.accept(resolved)
	_ = l.line.sendRequest(request{Accept: resolved}) // It fails only if the command has ended.
}

func (l *launch) wait() (Result, error) {
	result, err := l.outcome()
	l.line.close()
	moved, moveErr := l.watch.moveAside()
	result.Moved = slices.Concat(takeWord(l.order.State, l.order.Plan.Session), result.Moved, moved)
	return result, errors.Join(err, moveErr)
}

func (l *launch) outcome() (Result, error) {
	ended, err := l.line.receiveReport()
	if err != nil {
		// The supervisor was killed, as by a time limit, and the command must not go on without it.
		_ = unix.Kill(l.pid, unix.SIGKILL)
		result, err := waitPlain(l.cmd)
		l.endOrphans()
		if result.Signal == 0 {
			return Result{Code: 128 + int(unix.SIGKILL), Signal: unix.SIGKILL}, errors.Join(errors.New("the supervisor failed"), err)
		}
		return result, err
	}
	result := resultOf(ended.Status)
	result.Denials, result.Moved, result.Jobs = ended.Denials, ended.Moved, ended.Jobs
	return result, l.release()
}

// release waits for the supervisor only if output is being copied: it may stay on, and unmounting is slow.
func (l *launch) release() error {
	for _, stream := range []any{l.cmd.Stdin, l.cmd.Stdout, l.cmd.Stderr} {
		if _, file := stream.(*os.File); stream != nil && !file {
			_, err := waitPlain(l.cmd)
			return err
		}
	}
	go func() { _ = l.cmd.Wait() }()
	return nil
}
