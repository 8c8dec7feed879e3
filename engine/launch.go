package engine

import (
	"context"
	"errors"
	"net"
	"os"

	"github.com/universal-agent-harness/uah/engine/internal/command"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/own"
)

func (w *Worktree) commands() command.Commands { return command.Commands{Decider: w.rooms().calls} }

// Plan returns the plan that a shell call would be confined by, whatever the edition. It records nothing.
// A call with no command gets a script's plan.
func (o ownWorktree) Plan(ctx context.Context, c Call) (launch.Plan, error) {
	return o.w.commands().Plan(ctx, c, os.Environ())
}

// Launch answers the process that supervises a confined command.
func (o ownWorktree) Launch(ctx context.Context, request launch.Request) (launch.Order, error) {
	return o.w.commands().Answer(ctx, request)
}

// Proxy judges and journals each host that the launch with this number asks for, until ctx ends.
func (o ownWorktree) Proxy(ctx context.Context, number int64, listener net.Listener) error {
	return o.w.commands().Proxy(ctx, number, listener, os.Environ())
}

// Refusal returns the verdict in an error of Launch, if the rules did not let the command start.
func Refusal(err error, _ own.Key) (Verdict, bool) {
	refused, ok := errors.AsType[command.Refused](err)
	return refused.Verdict, ok
}
