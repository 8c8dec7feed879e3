//go:build unix

package runner

import (
	"os/exec"
	"syscall"
)

func shellCommand() []string { return []string{"/bin/sh", "-c"} }

// apart gives the command a session of its own, so that Ctrl-C reaches only uah, which then stops it in good order.
func apart(cmd *exec.Cmd) (killRest func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) } // usually nothing is left
}
