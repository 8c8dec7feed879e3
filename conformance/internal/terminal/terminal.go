// Package terminal runs a program on a pseudo-terminal, and keeps what a terminal emulator would show of it.
package terminal

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// patience is how long a screen may take to show something, on a machine under any load.
const patience = time.Minute

// Terminal is one running program and its screen.
type Terminal struct {
	cmd *exec.Cmd
	pty *os.File
	// drawn holds a value once the program has written more, and is closed when it has ended.
	drawn chan struct{}

	mu       sync.Mutex
	emulator *vt.Emulator
	written  strings.Builder
}

// Start runs the command on a new terminal of that size.
func Start(cmd *exec.Cmd, width, height int) (*Terminal, error) {
	cmd.Env = append(cmd.Env, "TERM=xterm-256color")
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
	if err != nil {
		return nil, err
	}
	t := &Terminal{cmd: cmd, pty: file, drawn: make(chan struct{}, 1), emulator: vt.NewEmulator(width, height)}
	go func() { _, _ = io.Copy(file, t.emulator) }() // its answers to the program's queries
	go func() {
		_, _ = io.Copy(screenWriter{t}, file) // reading fails once the program has ended
		close(t.drawn)
	}()
	return t, nil
}

type screenWriter struct{ t *Terminal }

func (w screenWriter) Write(data []byte) (int, error) {
	w.t.mu.Lock()
	defer w.t.mu.Unlock()
	w.t.written.Write(data)
	select {
	case w.t.drawn <- struct{}{}:
	default:
	}
	return w.t.emulator.Write(data)
}

// Screen returns the text that is on the screen now.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.String()
}

// Written returns every byte that the program has sent.
func (t *Terminal) Written() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.written.String()
}

// Await returns the first screen that is as wanted.
func (t *Terminal) Await(wanted func(screen string) bool) (string, error) {
	limit := time.After(patience)
	for running := true; ; {
		screen := t.Screen()
		if wanted(screen) {
			return screen, nil
		}
		if !running {
			return screen, fmt.Errorf("the program has ended, and showed:\n%s", screen)
		}
		select {
		case _, running = <-t.drawn:
		case <-limit:
			return screen, fmt.Errorf("the screen still shows:\n%s", screen)
		}
	}
}

// Type sends keys.
func (t *Terminal) Type(keys string) error {
	_, err := t.pty.WriteString(keys)
	return err
}

// Resize changes the size of the window, and so signals the program.
func (t *Terminal) Resize(width, height int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.emulator.Resize(width, height)
	return pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)})
}

// Wait returns the program's exit code, once all that it wrote is on the screen.
func (t *Terminal) Wait() int {
	overdue := time.AfterFunc(patience, func() { _ = t.cmd.Process.Kill() })
	defer overdue.Stop()
	_ = t.cmd.Wait() // the code says it
	for open := true; open; {
		_, open = <-t.drawn
	}
	return t.cmd.ProcessState.ExitCode()
}

// Close ends the program if it still runs.
func (t *Terminal) Close() error {
	if t.cmd.ProcessState == nil {
		_ = t.cmd.Process.Kill() // it may have ended by itself
		t.Wait()
	}
	answers, _ := t.emulator.InputPipe().(io.Closer)
	return errors.Join(answers.Close(), t.pty.Close())
}
