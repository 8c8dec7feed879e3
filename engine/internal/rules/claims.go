package rules

import (
	"errors"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/internal/checks"
)

// addClaimsGate sees to it that a register or a forbidden phrase never goes unchecked for want of a gate.
func addClaimsGate(profile *cue.Profile, phrases []string) (err error) {
	name := checks.Claims.Name
	for _, other := range slices.Sorted(maps.Keys(profile.Gates)) {
		if checks.Of(profile.Gates[other].Plugin).JudgesGates {
			name = other
		}
	}
	gate, ok := profile.Gates[name]
	if ok && !checks.Of(gate.Plugin).JudgesGates {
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
