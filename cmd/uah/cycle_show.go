package main

import (
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/a2a"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

type cycleStatusCmd struct{ moveFlags }

func (c cycleStatusCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	status, err := w.Status(in.ctx, c.Worker)
	if err != nil {
		return c.failed(in, err)
	}
	if c.json() {
		return in.out.JSON(status)
	}
	in.out.Status(status)
	return nil
}

type cycleHandoffCmd struct {
	Format string `enum:"text,json,a2a" default:"text" help:"Output format: text, json, or a2a for an A2A task."`
}

func (c cycleHandoffCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	handoff, err := w.Handoff(in.ctx)
	if err != nil {
		return formatFlag(c).failed(in, err)
	}
	switch c.Format {
	case "json":
		return in.out.JSON(handoff)
	case "a2a":
		return in.out.JSON(a2a.Task(handoff))
	}
	in.out.Printf("%s", term.Lines(handoff.Markdown()))
	return nil
}

type cycleLogCmd struct {
	All bool `help:"Earlier cycles too."`
	formatFlag
}

func (c cycleLogCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	steps, err := w.Steps(in.ctx, c.All)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.CycleLog{Steps: steps})
}

type cycleTodoCmd struct {
	List cycleTodoListCmd `cmd:"" default:"withargs" help:"Show the list. This is the default."`
	Add  cycleTodoAddCmd  `cmd:"" help:"Add an item."`
	Done cycleTodoDoneCmd `cmd:"" help:"Tick an item off."`
}

type cycleTodoListCmd struct{ moveFlags }

func (c cycleTodoListCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	status, err := w.Status(in.ctx, c.Worker)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.TodoList{Todo: status.Todo})
}

type cycleTodoAddCmd struct {
	Text []string `arg:"" sep:"none" help:"What is to be done."`
	moveFlags
}

func (c cycleTodoAddCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionTodo, Note: strings.Join(c.Text, " ")})
}

type cycleTodoDoneCmd struct {
	Number int `arg:"" help:"The item's number."`
	moveFlags
}

func (c cycleTodoDoneCmd) Run(in *invocation) error {
	return c.take(in, engine.Move{Action: journal.ActionTodo, Number: c.Number})
}

type logRecoverCmd struct {
	reasonFlag
	formatFlag
}

func (logRecoverCmd) Help() string {
	return `Nothing is erased or rebuilt. If the journal was only cut short, its cycle is paused at the last step
that survives. Otherwise the journal is set aside and its cycle fails. Spent corrections still count.

Example:

  uah log recover --reason 'git clean removed it'`
}

func (c logRecoverCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	recovery, err := w.Recover(in.ctx, userName(), c.Reason)
	if err != nil {
		return err
	}
	if c.json() {
		return in.out.JSON(recovery)
	}
	if recovery.Damage == "" {
		in.out.Printf("The history is %s, so there is nothing to recover from.\n", term.Good.Of("intact"))
		return nil
	}
	in.out.Printf("Recorded that %s.\n", recovery.Damage)
	if recovery.Kept != "" {
		in.out.Printf("A new journal has begun. The old one is kept in %s.\n", recovery.Kept)
	}
	if recovery.Cycle != "" {
		in.out.Printf("Cycle %s is %s.\nnext: uah cycle status\n", recovery.Cycle, recovery.State)
	}
	return nil
}
