//go:build !unix

package supervise

import (
	"os"
	"os/exec"
	"os/signal"
)

// replaceProcess waits for the program, since a process cannot become another here.
func replaceProcess(program string, argv, env []string) error {
	cmd := &exec.Cmd{Path: program, Args: argv, Env: env, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt) // the console sends it to the program too
	err := cmd.Run()
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}
