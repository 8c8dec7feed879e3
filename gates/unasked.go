package gates

import (
	"context"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// addUnaskedGates adds the gates that run unless the profile turns them off or has its own.
func (c *check) addUnaskedGates() {
	listed := slices.Collect(maps.Values(c.Profile.Gates))
	c.Profile.Gates = maps.Collect(maps.All(c.Profile.Gates))
	for _, descriptor := range checks.All {
		own := slices.ContainsFunc(listed, func(gate cue.Gate) bool { return checks.Of(gate.Plugin) == descriptor })
		if !descriptor.Unasked || own || slices.Contains(c.Profile.Off, descriptor.Name) {
			continue
		}
		name := descriptor.Name
		for c.hasGate(name) {
			name = "uah-" + name
		}
		c.Profile.Gates[name] = cue.Gate{Plugin: descriptor.Name, Config: map[string]any{}, Automatic: true}
		c.unasked = append(c.unasked, name)
	}
}

// withoutIdleGates takes out of a check each unasked gate that has nothing to do, and was not named.
// The others go last, so that the profile's gates keep their places in the result.
func (c *check) withoutIdleGates(ctx context.Context, selected []string) []string {
	for _, name := range c.unasked {
		isIt := func(other string) bool { return other == name }
		wanted := slices.Contains(selected, name)
		// In edition 1 it can only warn, so a check without it is still whole.
		needed := slices.Contains(c.Names, name) || (wanted || c.Profile.Edition >= 2) && c.hasWork(ctx, c.Profile.Gates[name])
		if selected = slices.DeleteFunc(selected, isIt); !needed {
			c.result.Omitted = slices.DeleteFunc(c.result.Omitted, isIt)
		} else if wanted {
			selected = append(selected, name)
		}
	}
	return selected
}

// hasWork reports whether an unasked gate has anything to measure.
func (c *check) hasWork(_ context.Context, gate cue.Gate) bool {
	switch checks.Of(gate.Plugin).Given {
	case checks.Runs:
		return c.hidesNothing() == ""
	case checks.Packages:
		return c.hasPackages()
	default:
		return true
	}
}
