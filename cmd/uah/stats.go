package main

import (
	"fmt"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/telemetry"
	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

func init() {
	register("stats", forTeams, "Count calls, refusals, time, gates and cost, by worker.", &statsCmd{})
}

type statsCmd struct {
	Cycle string `placeholder:"ID" help:"Only this cycle."`
	Since string `placeholder:"WHEN" help:"Only since then: 90m, 2d, 2026-01-31, or an RFC 3339 time."`
	formatFlag
}

func (statsCmd) Help() string {
	return "Examples:\n\n  uah stats\n  uah stats --since 7d --format json"
}

func (c statsCmd) Run(in *invocation) error {
	since, err := moment("--since", c.Since)
	if err != nil {
		return err
	}
	j, err := in.existingJournal()
	if err != nil {
		return err
	}
	stats, err := telemetry.Count(in.ctx, j.Reader, c.Cycle, since)
	switch {
	case err != nil:
		return err
	case c.Cycle != "" && stats.Events == 0:
		return fmt.Errorf("the journal has no event of cycle %q\nnext: uah cycle log --all", c.Cycle)
	case c.json():
		return in.out.JSON(stats)
	}
	printStats(in.out, stats)
	return nil
}

func printStats(out *term.Stream, stats telemetry.Stats) {
	names := 0
	for _, figure := range stats.Figures {
		names = max(names, len(figure.Name))
	}
	row := func(name string, total any, each func(worker string) any) {
		out.Printf("  %-*s %9s", names, name, total)
		for _, worker := range stats.Workers {
			out.Printf("  %*s", max(9, len(worker)), each(worker))
		}
		out.Printf("\n")
	}
	row("", term.Strong.Of("all"), func(worker string) any { return term.Strong.Of(worker) })
	group := ""
	for _, figure := range stats.Figures {
		if figure.Group != group {
			group = figure.Group
			out.Printf("%s %s\n", term.Strong.Of(group), term.Faint.Of("(from "+figure.Source+")"))
		}
		total := term.Faint.Of("missing")
		if figure.Total != nil {
			total = term.Style("").Of(quantity(*figure.Total, figure.Unit))
		}
		row(figure.Name, total, func(worker string) any {
			if value, known := figure.Workers[worker]; known {
				return quantity(value, figure.Unit)
			}
			return term.Faint.Of("-")
		})
	}
	if stats.Pruned > 0 {
		out.Printf("\n%d pruned events are not counted.\n", stats.Pruned)
	}
}

func quantity(value float64, unit string) string {
	switch took := time.Duration(value * float64(time.Second)); {
	case unit == "seconds" && took < time.Minute:
		return fmt.Sprintf("%.1fs", value)
	case unit == "seconds":
		return took.Round(time.Second).String()
	case unit == "share":
		return fmt.Sprintf("%.0f%%", 100*value)
	case unit == "usd":
		return fmt.Sprintf("$%.4f", value)
	}
	return fmt.Sprintf("%.0f", value)
}
