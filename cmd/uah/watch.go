package main

import (
	"os"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/watch"
)

func init() {
	register("watch", forDevelopers, "Watch the agents in all of your repositories, and answer what waits.", &watchCmd{})
}

type watchCmd struct {
	Once bool   `help:"Print what there is now, and end."`
	Key  string `env:"UAH_APPROVAL_KEY" placeholder:"KEY" help:"The key to approve with. The default is your enrolled key."`
	formatFlag
}

func (watchCmd) Help() string {
	return `In a terminal it is a live screen, where ? lists the keys. When piped, it prints each change as it happens,
and with --format json each is one line. Only a person can run it.

Examples:

  uah watch
  uah watch --once --format json`
}

func (c watchCmd) Run(in *invocation) error {
	if err := personOnly("watch the agents", "uah watch"); err != nil {
		return c.failed(in, err)
	}
	var here string
	if w, err := in.worktree(); err == nil {
		here = w.Repo.Root
	}
	if c.Once || c.json() || !in.out.Terminal || !xterm.IsTerminal(int(os.Stdin.Fd())) {
		stream := watch.Stream{Out: in.out.Writer, JSON: c.json(), Once: c.Once}
		return stream.Run(in.ctx, here)
	}
	return watch.Show(in.ctx, here, watch.Person{Name: userName(), Key: c.Key}, os.Getenv("NO_COLOR") == "")
}
