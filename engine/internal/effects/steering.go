package effects

import (
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/effects/programs"
)

// Steering lists what a call changes of the things that tell agents and CI what to do.
type Steering struct {
	Instructions []string `json:"instructions,omitempty"`
	Workflows    []string `json:"workflows,omitempty"`
	// Servers holds the files and commands that may add an MCP server.
	Servers []string `json:"servers,omitempty"`
	// OwnBlock holds the files whose marked block of uah's instructions may change.
	OwnBlock []string `json:"own_block,omitempty"`
}

// Lists returns each of the lists.
func (s *Steering) Lists() []*[]string {
	return []*[]string{&s.Instructions, &s.Workflows, &s.Servers, &s.OwnBlock}
}

// linkedInstructions are the files that are often links to a text with another name.
var linkedInstructions = []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md"}

// settleSteering sorts the call's writes by what they steer. It needs Writes as it was gathered, with one entry for each change.
func (a *Analysis) settleSteering() {
	s := &a.effects.Steering
	for _, c := range a.commands {
		if addsServer(c) {
			s.Servers = append(s.Servers, a.spell(c.Command))
		}
	}
	changes := map[string]int{}
	for _, name := range a.effects.Writes {
		changes[name]++
	}
	for name, count := range changes {
		place := a.places.Locate(a.places.Path(name))
		if a.steers(place, places.Workflows) {
			s.Workflows = append(s.Workflows, name)
		}
		if place.Is(places.Servers) && count > countOf(a.effects.Deletes, name) {
			s.Servers = append(s.Servers, name)
		}
		if a.steers(place, places.Instructions) || a.isLinkedInstructions(place) {
			s.Instructions = append(s.Instructions, name)
			if count > a.spared[place.Path] && a.blockFile(place.Path) != nil {
				s.OwnBlock = append(s.OwnBlock, name)
			}
		}
	}
	for _, list := range s.Lists() {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}

func countOf(names []string, name string) (count int) {
	for _, other := range names {
		if other == name {
			count++
		}
	}
	return count
}

// steers reports whether a place is a file of the kind, or a folder with one in it. A dependency's files do not count.
func (a *Analysis) steers(place places.Place, kind places.Kind) bool {
	if place.Is(kind) {
		return !place.Is(places.Leftover)
	}
	isHiddenFolder := place.Name != "." && strings.HasPrefix(path.Base(place.Path), ".") && places.IsDir(place.Path)
	return isHiddenFolder && a.places.Holding(place, kind) != ""
}

func (a *Analysis) isLinkedInstructions(place places.Place) bool {
	if a.instructionLinks == nil {
		for _, name := range linkedInstructions {
			a.instructionLinks = append(a.instructionLinks, a.places.Resolve(a.places.Root, name, true))
		}
	}
	return slices.Contains(a.instructionLinks, place.Path)
}

// addsServer reports whether a command gives an agent's client an MCP server.
func addsServer(c *command) bool {
	if !programs.Listed("(agent-client)", c.program) || slices.Contains(c.args, "--help") {
		return false
	}
	afterMCP := false
	for _, word := range c.args {
		if kinds := programs.Classify("(adds-server)", word); len(kinds) > 0 && (afterMCP || kinds[0] == "anywhere") {
			return true
		}
		afterMCP = afterMCP || word == "mcp"
	}
	return false
}
