package command

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func ownGroup() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends a running process's tree. The id of one that has ended may already be another's.
func killGroup(leader *os.Process) error {
	if err := leader.WithHandle(func(uintptr) {}); err != nil {
		return err
	}
	return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

func exitCode(state *os.ProcessState) int { return state.ExitCode() }
