// A process that lives for a millisecond has no use for the container's CPU limit, or for named mappings.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command uah-hook answers an agent's hook as "uah hook" does, in a fraction of
// the time: it hands the payload to a resident server, which it starts on demand.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
)

func main() {
	supervise.Intercept()
	args := os.Args[1:]
	if len(args) > 0 && args[0] == "exec" {
		os.Exit(runConfined(args[1:]))
	}
	if len(args) == 3 && args[0] == runtimes.ShellVerb {
		os.Exit(runShell(args[1], args[2]))
	}
	if len(args) == 0 || len(args) > 2 || strings.HasPrefix(args[0], "-") || len(args) == 2 && args[1] != wire.IfGoverned {
		fmt.Fprintf(os.Stderr, "Usage: uah-hook RUNTIME [%s] < PAYLOAD\nRuntimes: %s\n", wire.IfGoverned, strings.Join(runtimes.Names(), ", "))
		os.Exit(2)
	}
	agent, err := runtimes.Named(args[0])
	if err != nil {
		fmt.Fprintln(os.Stderr, "uah: error:", err)
		os.Exit(2)
	}
	agent.Run(func(payload []byte, began time.Time) (runtimes.Reply, error) {
		uah, err := findUah()
		if err != nil {
			return runtimes.Reply{}, err
		}
		request := wire.NewRequest(args[0], len(args) == 2, payload, began)
		if reply, err := wire.Ask(uah, request); err == nil {
			return reply, nil
		}
		return wire.AskOnce(uah, request)
	})
}

// findUah prefers the program that was installed together with this one.
func findUah() (string, error) {
	name := "uah"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	if self, err := os.Executable(); err == nil {
		beside := filepath.Join(filepath.Dir(self), name)
		if info, err := os.Stat(beside); err == nil && !info.IsDir() {
			return beside, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", errors.New("uah is neither beside uah-hook nor on PATH\nnext: a person must install both programs in one folder")
	}
	return path, nil
}
