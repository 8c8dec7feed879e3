package main

import (
	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
)

type logPruneCmd struct {
	Before     string `default:"90d" placeholder:"WHEN" help:"Take events older than this: 90d (the default), 12h, 2026-01-31, or an RFC 3339 time."`
	Unexported bool   `help:"Take events that a collector has not received too."`
	Apply      bool   `help:"Do it."`
	formatFlag
}

func (logPruneCmd) Help() string {
	return "Examples:\n\n  uah log prune\n  uah log prune --before 30d --apply"
}

func (c logPruneCmd) Run(in *invocation) error {
	before, err := moment("--before", c.Before)
	if err != nil {
		return err
	}
	if _, err := in.existingJournal(); err != nil {
		return err
	}
	pruning, err := in.opened.Prune(in.ctx, engine.PruneOptions{Before: before, Unexported: c.Unexported, Apply: c.Apply})
	if err != nil {
		return asRefusal(err)
	}
	return c.print(in, term.Pruning{Applied: c.Apply, Pruning: pruning})
}
