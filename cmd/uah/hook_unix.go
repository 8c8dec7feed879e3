//go:build unix

package main

import (
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/notify"
	"github.com/universal-agent-harness/uah/cmd/internal/server"
	"github.com/universal-agent-harness/uah/internal/notice"
)

func init() {
	register("hook-server", forPrograms, "Answer a worktree's hooks. uah-hook starts it.", &hookServerCmd{})
}

type hookServerCmd struct {
	Root   string        `arg:"" help:"The worktree."`
	Socket string        `arg:"" help:"The socket that is handed down."`
	Idle   time.Duration `env:"UAH_SERVER_IDLE" default:"10m" help:"How long to stay with nothing to do."`
}

func (c hookServerCmd) Run(in *invocation) error {
	// A server outlives its answer, so the hook need not wait even for a sender to start.
	var senders notify.Starter
	defer senders.Flush()
	notice.Listen(func(root string, events []int64) { go senders.Heard(root, events) })
	return server.Serve(in.ctx, c.Root, c.Socket, c.Idle)
}
