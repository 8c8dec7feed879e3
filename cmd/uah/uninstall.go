package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/install"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("uninstall", forDevelopers, "Take out what init added, and keep your own edits.", &uninstallCmd{})
}

type uninstallCmd struct{ planFlags }

func (uninstallCmd) Help() string {
	return `Example:

  uah uninstall --dry-run`
}

func (c uninstallCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	plan, err := install.Uninstall(in.ctx, w)
	if err != nil {
		return err
	}
	applied, err := c.apply(in, plan)
	var note string
	if applied && err == nil && len(plan.Changes) > 0 {
		note, err = install.StowJournal(in.ctx, w)
	}
	if err != nil {
		return err
	}
	if note != "" {
		in.err.Printf("%s\n", note)
	}
	if c.json() {
		return in.out.JSON(term.Uninstalled{Applied: applied, Plan: plan})
	}
	return nil
}
