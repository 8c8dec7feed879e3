package runner

import (
	"os/exec"
	"strconv"
	"syscall"
)

func shellCommand() []string { return []string{"cmd", "/C"} }

// apart keeps Ctrl-C from the command, so that uah can stop it in good order.
func apart(cmd *exec.Cmd) (killRest func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	cmd.Cancel = func() error { return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() }
	return func() {} // the id of a process that has ended may already be another's
}
