package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
)

var allRuntimes = []runtime{claude, codex, copilot, cursor, gemini, hermes, opencode, universal}

// runtime is what one agent needs in order to be governed.
type runtime struct {
	name string
	// programs on the PATH, or traces in the repository, show that it is in use.
	programs, traces []string
	// skills is the folder where it looks for them.
	skills string

	// parts are for the repository to commit, clone for each clone, and user for the user's own settings.
	parts, clone, user func(*project) []part

	// guard returns the command that the installed files run before each tool call.
	guard func(*project) (string, error)
	// payload is what the runtime sends before it runs a shell command in dir.
	payload func(dir, command string) any
	// obstacles are whatever else would keep the runtime from running its hooks.
	obstacles func(context.Context, *project) []Check

	can Abilities
}

// Abilities say what a runtime's hooks can enforce, beyond blocking a call.
type Abilities struct {
	// Ask is true if the runtime can put a call to a person itself.
	Ask bool `json:"ask"`
	// Stop is true if the agent can be sent back when it stops on red gates.
	Stop bool `json:"stop"`
	// Timeout is true if a hook that hangs blocks the call.
	Timeout bool `json:"timeout"`
	// Subfolder is true if hooks are loaded when the client starts below the root.
	Subfolder bool `json:"subfolder"`
	// Gap is what else goes unseen, and what covers it.
	Gap string `json:"gap,omitempty"`
}

const sharedSkills = ".agents/skills"

func runtimesNamed(names []string) ([]runtime, error) {
	var known []string
	for _, r := range allRuntimes {
		known = append(known, r.name)
	}
	var chosen []runtime
	for _, name := range names {
		i := slices.Index(known, strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return nil, fmt.Errorf("there is no runtime %q: %s", name, cue.Suggest(name, known))
		}
		chosen = append(chosen, allRuntimes[i])
	}
	slices.SortFunc(chosen, func(a, b runtime) int { return strings.Compare(a.name, b.name) })
	return slices.CompactFunc(chosen, func(a, b runtime) bool { return a.name == b.name }), nil
}

func namesOf(runtimes []runtime) (names []string) {
	for _, r := range runtimes {
		names = append(names, r.name)
	}
	return names
}
