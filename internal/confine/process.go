package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Process is a command that has started.
type Process struct {
	// Pid is the command's process id. In a confined command, cmd.Process is the supervisor.
	Pid int

	signal func(syscall.Signal) error
	accept func([]string)
	wait   func() (Result, error)
}

// Start takes the place of cmd.Start, and the Process's Wait that of cmd.Wait.
//
// The command gets cmd's environment, folder, streams, ExtraFiles and process group, and no other descriptor.
// Start fails rather than confine less than the tier says; Available tells which tier works here.
func Start(cmd *exec.Cmd, plan Plan, tier Tier) (*Process, error) {
	switch tier {
	case Full, Basic:
		// newLaunch turns cmd into the supervisor's.
		command := &exec.Cmd{Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ()}
		if cmd.Err != nil {
			return nil, cmd.Err
		}
		l, err := newLaunch(cmd, tier)
		if err != nil {
			return nil, fmt.Errorf("confine %s: %w", command.Path, err)
		}
		return l.start(command, plan)
	case None:
		return startPlain(cmd)
	}
	return nil, fmt.Errorf("confine %s: there is no tier %q", cmd.Path, tier)
}

// Wait waits for the command to end. An exit code other than 0 is not an error.
// Unless each of the command's streams is a file or nil, it waits for background jobs too.
func (p *Process) Wait() (Result, error) { return p.wait() }

// Signal sends a signal to the command.
func (p *Process) Signal(s syscall.Signal) error { return p.signal(s) }

// Accept lets someone else create these absent ReadOnly paths, or any beneath them, without their being moved aside.
// The command is still refused them, but by the supervisor alone.
func (p *Process) Accept(paths ...string) { p.accept(paths) }

// Run starts the command and waits for it, passing on the signals that this program gets meanwhile.
// Each of started is given the process first.
func Run(cmd *exec.Cmd, plan Plan, tier Tier, started ...func(*Process)) (Result, error) {
	return run(started, func(caught <-chan struct{}) (*Process, error) {
		<-caught
		return Start(cmd, plan, tier)
	})
}

// run catches signals while start prepares the command, since both take a while. The command must not begin
// until caught is closed, or a signal that is meant for it would end this program instead.
func run(started []func(*Process), start func(caught <-chan struct{}) (*Process, error)) (Result, error) {
	signals, caught := make(chan os.Signal, 16), make(chan struct{})
	go func() {
		catch(signals, passedOn)
		close(caught)
	}()
	p, err := start(caught)
	if err != nil {
		return Result{}, err
	}
	for _, tell := range started {
		tell(p)
	}
	go func() {
		for s := range signals {
			_ = p.Signal(s.(syscall.Signal)) // It fails only if the command has ended.
		}
	}()
	return p.Wait()
}

// catch leaves ignored signals alone, so that the command inherits them as it would from nohup.
func catch(into chan<- os.Signal, signals []syscall.Signal) {
	for _, s := range signals {
		if !signal.Ignored(s) {
			signal.Notify(into, s)
		}
	}
}

// Exit ends this program as the command ended. A shell leaves a loop only if its child died of the interrupt.
func (r Result) Exit() {
	switch r.Signal {
	case syscall.SIGHUP, syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL:
		signal.Reset(r.Signal)
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(r.Signal) == nil {
			time.Sleep(time.Second)
		}
	}
	os.Exit(r.Code)
}

func startPlain(cmd *exec.Cmd) (*Process, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &Process{
		Pid:    cmd.Process.Pid,
		signal: func(s syscall.Signal) error { return cmd.Process.Signal(s) },
		accept: func([]string) {},
		wait:   func() (Result, error) { return waitPlain(cmd) },
	}, nil
}

func waitPlain(cmd *exec.Cmd) (Result, error) {
	err := cmd.Wait()
	if cmd.ProcessState == nil {
		return Result{}, err
	}
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return resultOf(cmd.ProcessState.Sys().(syscall.WaitStatus)), err
}

func resultOf(status syscall.WaitStatus) Result {
	if status.Signaled() {
		return Result{Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Result{Code: status.ExitStatus()}
}
