package proof

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/launches"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

// confined has a check's commands run under a plan that follows the goal, where they are to be confined.
func (c Checker) confined(rules gates.Rules, goal *cue.Goal, stamp journal.Stamp) gates.Rules {
	return launches.Gates{Home: c.Home, Profile: rules.Profile, Goal: goal, Policies: rules.Policies, Stamp: stamp}.Confine(rules)
}

// goalOf returns the goal whose frozen files a check's commands may not write. In CI, that is only one that the check names.
func (c Checker) goalOf(ctx context.Context, checked gates.Rules, options CheckOptions) *cue.Goal {
	if checked.Goal != nil || options.Base != "" || !checked.Profile.Confines() {
		return checked.Goal
	}
	inForce, err := c.Rules.Current()
	if c.Frozen != nil {
		inForce, err = c.Rules.Frozen(ctx, *c.Frozen)
	}
	if err != nil {
		return nil // the check notes a goal that cannot be read
	}
	return inForce.Goal
}
