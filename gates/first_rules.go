package gates

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
)

// baseGate is a default gate, run as a base with no rules of its own has it.
type baseGate struct {
	// standsFor is the gate's default name.
	standsFor    string
	distribution string
}

// addBaseGates keeps a change that brings the first rules from weakening the gates that the base has by default.
// Each one that the change drops or alters is added as the base has it, and the change's version runs too.
func (c *check) addBaseGates() error {
	if !c.First || c.Base == "" || c.AcceptRules {
		return nil
	}
	defaults, err := cue.LoadProfile(embed.FS{}, "")
	if err != nil {
		return err
	}
	c.Profile.Gates, c.baseGates = maps.Clone(c.Profile.Gates), map[string]baseGate{}
	for _, name := range slices.Sorted(maps.Keys(defaults.Gates)) {
		if !c.alters(name, defaults) {
			continue
		}
		added := name
		for c.hasGate(added) {
			added = "base-" + added
		}
		c.Profile.Gates[added] = defaults.Gates[name]
		c.baseGates[added] = baseGate{standsFor: name, distribution: defaults.Distribution}
		asked := slices.ContainsFunc(c.Names, func(asked string) bool {
			profileName, _ := profileNameOf(c.Profile, asked)
			return profileName == name
		})
		if asked && added != name {
			c.Names = append(slices.Clone(c.Names), added)
		}
	}
	return nil
}

func (c *check) hasGate(name string) bool {
	_, ok := c.Profile.Gates[name]
	return ok
}

// alters reports whether the change's rules could let something pass that a default gate would not.
func (c *check) alters(name string, defaults cue.Profile) bool {
	own, standard := c.Profile.Gates[name], defaults.Gates[name]
	// A time limit, another gate to wait for and a threshold can only stop a gate from passing.
	own.Timeout, own.Needs, own.Automatic = standard.Timeout, standard.Needs, standard.Automatic
	own.Config = maps.Clone(own.Config)
	delete(own.Config, "thresholds")

	waived := slices.ContainsFunc(c.Profile.Waivers, func(waiver cue.Waiver) bool { return waiver.Gate == name })
	accepts := slices.ContainsFunc(acceptedFiles(standard), func(file string) bool {
		_, err := fs.Stat(c.Files, file)
		return err == nil
	})
	return waived || accepts || !reflect.DeepEqual(own, standard)
}

func (c *check) noteFirstRules() {
	c.note(fmt.Sprintf("%s has no %s/ folder, so the change's own rules were used.", c.Base, cue.Dir))
	if len(c.baseGates) > 0 {
		c.note(fmt.Sprintf("They alter gates that %s has by default, which still apply: %s. A maintainer lifts these with --accept-rules.",
			c.Base, strings.Join(slices.Sorted(maps.Keys(c.baseGates)), ", ")))
	}
}

// fromBase reports whether a gate was added by [check.addBaseGates].
func (c *check) fromBase(gate planned) bool {
	_, ok := c.baseGates[gate.profileName]
	return ok
}
