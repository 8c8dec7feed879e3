// Command uah decides what a coding agent may do in a repository, and proves what it did.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/universal-agent-harness/uah/cmd/internal/notify"
	"github.com/universal-agent-harness/uah/cmd/internal/supervise"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/notice"
)

type globals struct {
	Chdir   string           `short:"C" name:"directory" placeholder:"DIR" help:"Run as if started in DIR."`
	Version kong.VersionFlag `help:"Print the version."`
}

// invocation is what every command's Run method is given.
type invocation struct {
	// ctx ends on Ctrl-C, SIGTERM or a closed terminal.
	ctx context.Context
	// out takes results, and err progress and failures.
	out, err *term.Stream

	opened *engine.Worktree
}

// worktree opens the worktree that the command was started in. It is closed on exit.
func (in *invocation) worktree() (w *engine.Worktree, err error) {
	if in.opened == nil {
		in.opened, err = engine.Open(".")
	}
	return in.opened, err
}

func main() {
	supervise.Intercept()
	if code, done := supervise.Forward(os.Args[1:]); done {
		os.Exit(code)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	// A second signal is not caught, so that a stuck command can still be ended.
	context.AfterFunc(ctx, stop)
	in := &invocation{ctx: ctx, out: term.Open(os.Stdout), err: term.Open(os.Stderr)}
	var senders notify.Starter
	notice.Listen(senders.Heard)
	code := in.err.Conclude(in.run(os.Args[1:]))
	senders.Flush()
	if in.opened != nil {
		_ = in.opened.Close() // every write was committed before it was reported
	}
	os.Exit(code)
}

func (in *invocation) run(args []string) error {
	if len(args) == 0 {
		args = []string{"--help"}
	} else if args[0] == "help" {
		args = append(args[1:], "--help")
	}
	var flags globals
	parser, err := newParser(&flags, args[0])
	if err != nil {
		return err
	}
	command, err := parser.Parse(args)
	if usage, ok := errors.AsType[*kong.ParseError](err); ok && usage.Context != nil && usage.Context.Selected() != nil {
		return fmt.Errorf("%w\nnext: %s --help", err, usage.Context.Selected().FullPath())
	} else if err != nil {
		return fmt.Errorf("%w\nnext: uah --help", err)
	}
	if flags.Chdir != "" {
		if err := os.Chdir(flags.Chdir); err != nil {
			return err
		}
	}
	return command.Run(in)
}

// release is set when an archive is built. Otherwise the module's version stands in.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && info.Main.Version != "(devel)" && info.Main.Version != "" {
		return info.Main.Version
	} else if release == "" {
		return "devel"
	}
	return release
}
