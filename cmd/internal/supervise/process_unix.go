//go:build unix

package supervise

import (
	"os"
	"syscall"
)

func replaceProcess(program string, argv, env []string) error {
	return &os.PathError{Op: "exec", Path: program, Err: syscall.Exec(program, argv, env)}
}
