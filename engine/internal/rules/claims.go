package rules

import (
	"errors"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
)

// ClaimsPlugin is the check of the register and of forbidden phrases.
const ClaimsPlugin = "claims"

// addClaimsGate sees to it that a register or a forbidden phrase never goes unchecked for want of a gate.
func addClaimsGate(profile *cue.Profile, phrases []string) (err error) {
	name := ClaimsPlugin
	for _, other := range slices.Sorted(maps.Keys(profile.Gates)) {
		if profile.Gates[other].Plugin == ClaimsPlugin {
			name = other
		}
	}
	gate, ok := profile.Gates[name]
	if ok && gate.Plugin != ClaimsPlugin {
		return errors.New(`the gate called "claims" is another check: rename it, so that the claims can be checked`)
	}
	if !ok {
		if gate, err = cue.ClaimsGate(); err != nil {
			return err
		}
	}
	forbidden, _ := gate.Config["forbidden"].([]any)
	for _, phrase := range phrases {
		forbidden = append(forbidden, phrase)
	}
	gate.Config["forbidden"] = forbidden
	profile.Gates[name] = gate
	return nil
}

func forbidPhrases(profile *cue.Profile, goal *cue.Goal) error {
	if goal == nil || len(goal.Claims.Forbidden) == 0 {
		return nil
	}
	return addClaimsGate(profile, goal.Claims.Forbidden)
}
