// Package command runs a gate's command and keeps what it prints.
package command

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/process"
)

const (
	// MaxOutput bounds each of a command's two streams.
	MaxOutput = 512 << 20
	// drainTime is how long a daemon that left the process group may hold the streams open.
	drainTime = time.Second
)

// Command is a program to run to its end, with no input and no terminal.
type Command struct {
	Args []string
	// Dir is absolute, and Env holds NAME=VALUE pairs to add.
	Dir     string
	Env     []string
	Timeout time.Duration
	// Stdout and Stderr are the files to write.
	Stdout, Stderr string
	// Confine, if set, runs the command. Plan then holds what the gate adds to its plan.
	Confine launch.Confiner
	Plan    launch.Command
}

// Outcome is how a command ended.
type Outcome struct {
	launch.Outcome
	// Tail is the end of both streams, in the order of writing.
	Tail string
}

// Run returns an error when the command could not start or had to be stopped.
// However it ends, what it started ends with it.
func (c Command) Run(ctx context.Context) (Outcome, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout,
		fmt.Errorf("the command timed out after %s and was stopped; if it needs longer, raise the gate's timeout", c.Timeout))
	defer cancel()

	var end tail
	stdout, err := capture(c.Stdout, &end, abort)
	if err != nil {
		return Outcome{}, err
	}
	stderr, err := capture(c.Stderr, &end, abort)
	if err != nil {
		stdout.finish()
		return Outcome{}, err
	}
	request, run := c.Plan, c.Confine
	request.Args, request.Dir, request.Env = c.Args, c.Dir, append(environment(), c.Env...)
	request.Stdout, request.Stderr = stdout.pipe, stderr.pipe
	for _, variable := range c.Env {
		name, _, _ := strings.Cut(variable, "=")
		request.Keep = append(request.Keep, name)
	}
	if run == nil {
		run = runUnconfined
	}
	ended, err := run(ctx, request)
	stdout.finish()
	stderr.finish()

	outcome := Outcome{Outcome: ended, Tail: end.String()}
	switch {
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case errors.Is(err, exec.ErrNotFound):
		return outcome, fmt.Errorf("%s is not installed, or not on PATH", c.Args[0])
	case errors.Is(err, fs.ErrPermission):
		return outcome, fmt.Errorf("%s is not executable; fix that with: chmod +x %[1]s", c.Args[0])
	case err != nil:
		return outcome, fmt.Errorf("could not start %s: %w", c.Args[0], err)
	}
	return outcome, nil
}

func runUnconfined(ctx context.Context, c launch.Command) (launch.Outcome, error) {
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = c.Dir, c.Env, c.Stdout, c.Stderr
	cmd.SysProcAttr = process.OwnGroup()
	cmd.Cancel = func() error { return process.KillGroup(cmd.Process) }
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return launch.Outcome{}, err
	}
	_ = process.KillGroup(cmd.Process) // Usually there is nothing left to kill.
	return launch.Outcome{Exit: process.ExitCode(cmd.ProcessState)}, nil
}

// stream copies a pipe to a file. The command is not given the file itself,
// since a script that writes to /dev/stdout would truncate it.
type stream struct {
	pipe, readEnd *os.File
	copied        chan struct{}
}

func capture(name string, end *tail, abort func(error)) (*stream, error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, fmt.Errorf("keep the command's output: %w", err)
	}
	s := &stream{copied: make(chan struct{})}
	if s.readEnd, s.pipe, err = os.Pipe(); err != nil {
		return nil, errors.Join(fmt.Errorf("keep the command's output: %w", err), file.Close())
	}
	go func() {
		defer close(s.copied)
		n, err := io.Copy(io.MultiWriter(file, end), io.LimitReader(s.readEnd, MaxOutput+1))
		if errors.Is(err, os.ErrClosed) {
			err = nil
		}
		if err = errors.Join(err, file.Close()); err != nil {
			abort(fmt.Errorf("keep the command's output: %w", err))
		} else if n > MaxOutput {
			abort(fmt.Errorf("the command printed more than %d MiB and was stopped", MaxOutput>>20))
		}
	}()
	return s, nil
}

func (s *stream) finish() {
	s.pipe.Close()
	select {
	case <-s.copied:
	case <-time.After(drainTime):
	}
	s.readEnd.Close()
	<-s.copied
}

// tail keeps the last whole lines written to it.
type tail struct {
	mu   sync.Mutex
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.kept = append(t.kept, p...); len(t.kept) > 2*keep {
		t.kept, t.cut = append(t.kept[:0], t.kept[len(t.kept)-keep:]...), true
	}
	return len(p), nil
}

// String drops a line that was cut, as half a secret would not be recognised.
func (t *tail) String() string {
	if t.cut {
		_, whole, _ := bytes.Cut(t.kept, []byte("\n"))
		return string(whole)
	}
	return string(t.kept)
}
