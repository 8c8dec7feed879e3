package main

import (
	"os"
	"runtime/debug"
	"strings"
	"syscall"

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
	runtime.Run(func(payload []byte) (runtimes.Reply, error) {
		dir, _ := syscall.Getwd() // the payload usually names one
		return server.Answer(in.ctx, wire.Request{
			Runtime: c.Runtime, IfGoverned: c.IfGoverned, Delivery: c.Retry, Retry: c.Retry != "",
			Dir: dir, Env: os.Environ(), Payload: payload,
		}), nil
	})
	return nil
}
