package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("profile", forCI, "Show how this repository is governed.", &profileCmd{})
}

type profileCmd struct {
	Show profileShowCmd `cmd:"" help:"Print the profile with all that it extends and every default."`
}

type profileShowCmd struct{ formatFlag }

func (c profileShowCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	profile, err := w.Profile()
	if err != nil {
		return err
	}
	if c.json() {
		return in.out.JSON(profile)
	}
	text, err := profile.Text()
	if err != nil {
		return err
	}
	in.out.Printf("%s", term.Lines(text))
	return nil
}
