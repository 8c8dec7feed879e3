// A process that lives for a millisecond has no use for the container's CPU limit, or for named mappings.
//
//go:debug containermaxprocs=0
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command uah-hook answers an agent's hook as "uah hook" does, in a fraction of
// the time: it hands the payload to a resident server, which it starts on demand.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
)

func main() {
	args := os.Args[1:]
	if len(args) == 0 || len(args) > 2 || strings.HasPrefix(args[0], "-") || len(args) == 2 && args[1] != wire.IfGoverned {
		fmt.Fprintf(os.Stderr, "Usage: uah-hook RUNTIME [%s] < PAYLOAD\nRuntimes: %s\n", wire.IfGoverned, strings.Join(runtimes.Names(), ", "))
		os.Exit(2)
	}
	agent, err := runtimes.Named(args[0])
	if err != nil {
		fmt.Fprintln(os.Stderr, "uah: error:", err)
		os.Exit(2)
	}
	agent.Run(func(payload []byte) (runtimes.Reply, error) {
		uah, err := findUah()
		if err != nil {
			return runtimes.Reply{}, err
		}
		dir, _ := syscall.Getwd() // the payload usually names one
		request := wire.Request{
			Runtime: args[0], IfGoverned: len(args) == 2, Dir: dir, Env: os.Environ(), Payload: payload,
			Delivery: strconv.FormatInt(time.Now().UnixNano(), 36) + "." + strconv.FormatInt(int64(os.Getpid()), 36),
		}
		if reply, err := wire.Ask(uah, request); err == nil {
			return reply, nil
		}
		return runUah(uah, args, request)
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

// runUah gets the answer from a process of its own, where there is no server to give it.
func runUah(uah string, args []string, request wire.Request) (runtimes.Reply, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(uah, append([]string{"hook", "--retry", request.Delivery}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(request.Payload), &stdout, &stderr
	err := cmd.Run()
	reply := runtimes.Reply{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
	// Any other failure is a crash, which most runtimes would take for a pass.
	blocked := reply.Code == 2 && strings.HasPrefix(reply.Stderr, "uah: ")
	refused := reply.Code == 1 && request.Runtime == "universal" && reply.Stdout != ""
	if err == nil || blocked || refused {
		return reply, nil
	}
	cause, _, _ := strings.Cut(reply.Stderr, "\n")
	return runtimes.Reply{}, fmt.Errorf("%s failed: %w %.200s\nnext: a person can look for the fault with: uah doctor", uah, err, cause)
}
