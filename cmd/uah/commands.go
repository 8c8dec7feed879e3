package main

import (
	"cmp"
	"slices"

	"github.com/alecthomas/kong"
)

// audience is who a command is for. Help lists commands under it, in this order.
type audience int

const (
	forCI audience = iota
	forDevelopers
	forTeams
	forSecurity
	forAuditors
	forPrograms // started by other programs, and left out of help
)

var audienceTitles = []string{"For CI:", "For developers with an agent:", "For teams:", "For security teams:", "For auditors:", ""}

// command is one top-level command. Each file of this package registers its own.
type command struct {
	name, summary string
	audience      audience
	grammar       any
}

var commands []command

func register(name string, who audience, summary string, grammar any) {
	commands = append(commands, command{name, summary, who, grammar})
}

const description = `uah decides what a coding agent may do in a repository, and proves what it did.
Start with "uah gate check". Exit codes: 0 passed, 1 refused, 2 could not run.`

// newParser builds only the command called name, if there is one, because
// reflecting over them all would cost every hook some milliseconds.
func newParser(flags *globals, name string) (*kong.Kong, error) {
	options := []kong.Option{
		kong.Name("uah"),
		kong.Description(description),
		kong.Vars{"version": "uah " + version()},
		kong.Help(printHelp),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}
	chosen := commands
	if i := slices.IndexFunc(commands, func(c command) bool { return c.name == name }); i >= 0 {
		chosen = commands[i : i+1]
	}
	for _, c := range chosen {
		var tags []string
		if c.audience == forPrograms {
			tags = append(tags, "hidden")
		}
		options = append(options, kong.DynamicCommand(c.name, c.summary, "", c.grammar, tags...))
	}
	return kong.New(flags, options...)
}

func byAudience(a, b command) int {
	return cmp.Or(cmp.Compare(a.audience, b.audience), cmp.Compare(a.name, b.name))
}
