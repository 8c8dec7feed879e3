package main

import (
	"os"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/own"
)

type sessionHaltCmd struct {
	ID     string `arg:"" help:"The session, or the start of its id."`
	Reason string `placeholder:"TEXT" help:"Why. The agent reads it."`
	Lift   bool   `help:"Let the session go on."`
	formatFlag
}

func (sessionHaltCmd) Help() string {
	return `Every later call of the session and its subagents is denied, and the agent may end its turn.
A command that is already running is not ended.

Examples:

  uah session halt 5d1c0a2e --reason 'wrong branch'
  uah session halt 5d1c0a2e --lift`
}

func (c sessionHaltCmd) Run(in *invocation) error {
	if err := personOnly("halt a session, or lift a halt", "uah session halt"); err != nil {
		return c.failed(in, err)
	}
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	session, err := w.Own(own.Key{}).Halt(in.ctx, c.ID, userName(), c.Reason, c.Lift)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.Halt{Session: session.ID, Runtime: session.Runtime, Halted: !c.Lift})
}

// personOnly backs up the rule that denies a command, which cannot see into every script.
func personOnly(action, command string) error {
	if runtimes.Enclosing(os.Getenv) == "" {
		return nil
	}
	return term.Refusal{What: "only a person can " + action, Next: "ask a person to run, in a terminal of their own: " + command}
}
