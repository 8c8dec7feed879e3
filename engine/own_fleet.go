package engine

import (
	"time"

	"github.com/universal-agent-harness/uah/cue"
)

// MayPause fails if a pause of that length would pass a floor's limit.
func (o ownWorktree) MayPause(length time.Duration) error {
	return o.w.rooms().sessions.MayPause(length)
}

// Imposed returns the floors that no repository can have written, even when the profile is broken.
func (o ownWorktree) Imposed() (floors []cue.Profile) {
	for _, floor := range o.w.rooms().rules.Standing().Floors {
		if floor.Imposed {
			floors = append(floors, floor.Profile)
		}
	}
	return floors
}

// Revisions returns that of each policy source's cached bundle, by the source's name.
func (o ownWorktree) Revisions() map[string]string { return o.w.rooms().rules.Standing().Revisions }
