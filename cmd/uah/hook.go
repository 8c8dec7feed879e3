package main

import (
	"cmp"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
)

func init() {
	register("hook", forDevelopers, "Answer one event of an agent's hook.", &hookCmd{})
}

type hookCmd struct {
	Runtime    string `arg:"" optional:"" help:"The agent whose payload is on standard input."`
	IfGoverned bool   `help:"Do nothing unless the worktree has a .uah folder."`
	Retry      string `hidden:"" help:"The delivery that a server may have answered already."`
	Relayed    bool   `hidden:"" help:"Take a request from uah-hook, and give it a response."`
}

func (hookCmd) Help() string {
	return `Runtimes: ` + strings.Join(runtimes.Names(), ", ") + `.
uah-hook gives the same answers much faster, and is what "uah init" installs.

Example:

  uah hook universal < event.json`
}

func (c hookCmd) Run(in *invocation) error {
	runtime, err := runtimes.Named(c.Runtime)
	if err != nil {
		return err
	}
	// One answer allocates a few tens of megabytes, and is done before collecting them would pay.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(256 << 20)
	if c.Relayed {
		request, err := wire.ReceiveRequest(os.Stdin)
		if err != nil {
			return err
		}
		request.Retry = true
		return wire.Response{Reply: server.Answer(in.ctx, request)}.Send(os.Stdout)
	}
	runtime.Run(func(payload []byte, began time.Time) (runtimes.Reply, error) {
		request := wire.NewRequest(c.Runtime, c.IfGoverned, payload, began)
		request.Delivery, request.Retry = cmp.Or(c.Retry, request.Delivery), c.Retry != ""
		return server.Answer(in.ctx, request), nil
	})
	return nil
}
