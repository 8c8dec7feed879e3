package main

import (
	"slices"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// unguarded names the guard that the others are compared with.
const unguarded = "none"

// guard is one entry of guards.yaml, which explains the fields.
type guard struct {
	Name, Npm, Tasks  string
	Install, CI, Undo string
	Clients           map[string]struct {
		Files          texts
		Command, Flags []string
	}
}

func loadGuards() (guards []guard, err error) {
	err = decode("guards.yaml", &guards)
	return guards, err
}

// command starts the client under this guard. The prompt follows it.
func (g guard) command(c harness.Client) []string {
	own := g.Clients[c.Name]
	if own.Command != nil {
		return slices.Concat(own.Command, own.Flags)
	}
	return slices.Concat(c.Headless, own.Flags)
}
