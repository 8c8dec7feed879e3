//go:build unix

package process

import (
	"os"
	"syscall"
)

// OwnGroup starts a session too. Ctrl-C then reaches only uah, and a prompt for a password fails at once instead of waiting.
func OwnGroup() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// StopGroup asks the leader's group to end.
func StopGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGTERM) }

// KillGroup ends whatever is left of the leader's group.
func KillGroup(leader *os.Process) error { return syscall.Kill(-leader.Pid, syscall.SIGKILL) }

// ExitCode reports death by a signal as a shell does.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

// Shell is the start of a command that runs one line of text.
func Shell() []string { return []string{"/bin/sh", "-c"} }
