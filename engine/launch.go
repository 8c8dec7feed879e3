package engine

import (
	"context"
	"net"
	"os"

	"github.com/universal-agent-harness/uah/engine/internal/command"
	"github.com/universal-agent-harness/uah/internal/launch"
)

type (
	// Plan is what one confined command may do on this machine.
	Plan = launch.Plan
	// NotStarted is the error of a command that the rules do not let start.
	NotStarted = command.Refused
)

func (w *Worktree) commands() command.Commands { return command.Commands{Decider: w.rooms().calls} }

// Plan returns the plan that a shell call would be confined by, whatever the edition. It records nothing.
// A call with no command gets a script's plan.
func (w *Worktree) Plan(ctx context.Context, c Call) (Plan, error) {
	return w.commands().Plan(ctx, c, os.Environ())
}

// Launch answers the process that supervises a confined command. Only uah's own programs can call it.
func (w *Worktree) Launch(ctx context.Context, request launch.Request) (launch.Order, error) {
	return w.commands().Answer(ctx, request)
}

// Proxy judges and journals each host that the launch with this number asks for, until ctx ends.
func (w *Worktree) Proxy(ctx context.Context, number int64, listener net.Listener) error {
	return w.commands().Proxy(ctx, number, listener, os.Environ())
}
