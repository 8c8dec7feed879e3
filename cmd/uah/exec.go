package main

import (
	"context"
	"errors"
	"io"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
)

func init() {
	register("exec", forDevelopers, "Judge a command, and run it confined by the kernel.", &execCmd{})
	register(supervise.AnswerCommand, forPrograms, "Answer one request of uah exec, where there is no server.", &execAnswerCmd{})
	register(supervise.ProxyCommand, forPrograms, "Judge the hosts that one confined command asks for.", &execProxyCmd{})
}

type execCmd struct {
	Command []string `arg:"" optional:"" passthrough:"partial" help:"The program and its arguments, after --."`
	Plan    bool     `help:"Print the command's plan, and run nothing."`
	Runtime string   `help:"The agent whose call this is."`
	Session string   `help:"The agent's id for its conversation."`
	Line    string   `help:"The text that a hook has judged, whose decision then stands for the command."`
	Write   []string `sep:"none" placeholder:"PATH" help:"A file that the agent's own shell wrapper writes. Repeatable."`
	Agent   bool     `hidden:"" help:"The command is a worker of uah run."`
	formatFlag
}

func (execCmd) Help() string {
	return `It exits with the command's code, or with 125 if the command could not or may not start.
"uah-hook exec" does the same, faster. docs/confinement.md says what a plan gives.

Examples:

  uah exec -- make test
  uah exec --plan --format json -- git push`
}

func (c execCmd) Run(in *invocation) error {
	if len(c.Command) > 0 && c.Command[0] == "--" {
		c.Command = c.Command[1:]
	}
	if c.Plan {
		return c.showPlan(in)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	call := supervise.Call{Runtime: c.Runtime, Session: c.Session, Line: c.Line, Argv: c.Command, Write: c.Write, Agent: c.Agent}
	return term.Exit(supervise.Run(self, call))
}

func (c execCmd) showPlan(in *invocation) error {
	line := c.Line
	if line == "" && len(c.Command) > 0 {
		line = commandLine(c.Command)
	}
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	plan, err := planOf(in.ctx, w, line)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, plan)
}

// planOf returns the plan that a command line would get in this folder.
func planOf(ctx context.Context, w *engine.Worktree, line string) (term.Plan, error) {
	dir, err := os.Getwd()
	if err != nil {
		return term.Plan{}, err
	}
	plan, err := w.Own(own.Key{}).Plan(ctx, engine.Call{Runtime: "universal", Tool: "shell", Kind: engine.KindShell, Dir: dir, Command: line})
	return term.Plan{Plan: plan, Root: w.Repo.Root}, err
}

type execAnswerCmd struct{}

func (execAnswerCmd) Run(in *invocation) error {
	payload, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	dir, _ := syscall.Getwd() // the request names one
	_, err = io.WriteString(os.Stdout, server.AnswerSupervisor(in.ctx, wire.Request{Dir: dir, Env: os.Environ(), Payload: payload}))
	return err
}

type execProxyCmd struct {
	Root   string `arg:"" help:"The worktree."`
	Launch int64  `arg:"" help:"The number of the launch's event."`
}

// Run serves on the descriptor that the supervisor hands down.
func (c execProxyCmd) Run(in *invocation) error {
	inherited := os.NewFile(supervise.ProxyFD, "proxy")
	listener, err := net.FileListener(inherited)
	if err := errors.Join(err, inherited.Close()); err != nil {
		return err
	}
	if in.opened, err = engine.Open(c.Root); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(in.ctx)
	go func() {
		defer stop()
		outliveCommand(os.Stdin)
	}()
	return in.opened.Own(own.Key{}).Proxy(ctx, c.Launch, listener)
}

// outliveCommand returns once the supervisor has ended, and so has the keeper of background jobs that it may have named.
func outliveCommand(supervisor io.Reader) {
	text, _ := io.ReadAll(supervisor) // an error ends it too
	id, err := strconv.Atoi(string(text))
	if err != nil {
		return
	}
	keeper, err := os.FindProcess(id)
	for err == nil {
		time.Sleep(time.Second)
		err = keeper.Signal(syscall.Signal(0))
	}
}
