package main

import "github.com/universal-agent-harness/uah/cmd/internal/term"

func init() {
	register("session", forDevelopers, "Show what agents' sessions did, changed, were refused and spent.", &sessionCmd{})
}

type sessionCmd struct {
	List sessionListCmd `cmd:"" default:"withargs" help:"List the sessions, the latest first. This is the default."`
	Show sessionShowCmd `cmd:"" help:"Show one session on one screen."`
	Halt sessionHaltCmd `cmd:"" help:"Deny every later call of a session, or lift that. Only a person can."`
}

type sessionListCmd struct {
	All bool `help:"List them all, and not only the latest. JSON always does."`
	formatFlag
}

func (c sessionListCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	sessions, err := w.Sessions(in.ctx)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.Sessions{Sessions: sessions, All: c.All})
}

type sessionShowCmd struct {
	ID  string `arg:"" optional:"" help:"The session, or the start of its id. The default is the latest."`
	All bool   `help:"Show every file and call, however long that is. JSON always does."`
	formatFlag
}

func (sessionShowCmd) Help() string {
	return `Examples:

  uah session show
  uah session show --all`
}

func (c sessionShowCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	report, err := w.Session(in.ctx, c.ID)
	if err != nil {
		return c.failed(in, err)
	}
	return c.print(in, term.Session{SessionReport: report, Root: w.Repo.Root, All: c.All})
}
