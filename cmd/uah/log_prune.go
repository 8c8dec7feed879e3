package main

import (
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
	if c.json() {
		return in.out.JSON(struct {
			Version int  `json:"version"`
			Applied bool `json:"applied"`
			engine.Pruning
		}{1, c.Apply, pruning})
	}
	if pruning.Kept != "" {
		in.out.Printf("Some old events stay, because %s.\n", pruning.Kept)
	}
	switch kilobytes := (pruning.Bytes + 999) / 1000; {
	case pruning.Events == 0:
		in.out.Printf("Nothing to prune.\n")
	case c.Apply:
		in.out.Printf("Archived %d events (%d kB) in .agentic-cycle/%s\nsha256 %s\n", pruning.Events, kilobytes, pruning.File, pruning.SHA256)
	default:
		in.out.Printf("Would archive %d events (%d kB), up to event %d.\nnext: the same with --apply\n", pruning.Events, kilobytes, pruning.Last)
	}
	return nil
}
