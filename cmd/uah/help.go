package main

import (
	"fmt"
	"slices"

	"github.com/alecthomas/kong"
)

// printHelp keeps the top level to one screen. Kong prints each command's own help.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() != nil {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	fmt.Fprintf(ctx.Stdout, "%s\n\nUsage: uah [-C DIR] COMMAND [--help], or uah --version\n", description)
	heading := audience(-1)
	for _, c := range slices.SortedFunc(slices.Values(commands), byAudience) {
		if c.audience == forPrograms {
			break
		}
		if c.audience != heading {
			heading = c.audience
			fmt.Fprintf(ctx.Stdout, "\n%s\n", audienceTitles[heading])
		}
		fmt.Fprintf(ctx.Stdout, "  %-11s %s\n", c.name, c.summary)
	}
	return nil
}
