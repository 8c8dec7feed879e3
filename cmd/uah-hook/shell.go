package main

import (
	"fmt"
	"os"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
)

// runShell is "uah-hook shell RUNTIME TEXT": it takes what a client would give its shell, and runs that as "exec" does.
func runShell(name, text string) int {
	agent, err := runtimes.Named(name)
	uah := ""
	if err == nil {
		uah, err = findUah()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "uah: error:", err)
		return supervise.NotStarted
	}
	command := agent.Unwrap(text)
	if command.Sandboxed {
		return supervise.RunPlain([]string{command.Shell, "-c", text})
	}
	return supervise.Run(uah, supervise.Call{
		Runtime: agent.Name, Session: agent.Session(os.Getenv), Line: command.Line, Write: command.Write,
		Argv: []string{command.Shell, "-c", command.Before + supervise.Prelude + command.After},
	})
}
