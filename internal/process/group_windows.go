package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// OwnGroup keeps Ctrl-C from the command, so that uah can stop it in good order.
func OwnGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// StopGroup is [KillGroup], since Windows has no gentler way.
func StopGroup(leader *os.Process) error { return KillGroup(leader) }

// KillGroup ends a running process's tree. The id of one that has ended may already be another's.
func KillGroup(leader *os.Process) error {
	if err := leader.WithHandle(func(uintptr) {}); err != nil {
		return err
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

// ExitCode is the process's own.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// Shell is the start of a command that runs one line of text.
func Shell() []string { return []string{"cmd", "/C"} }
