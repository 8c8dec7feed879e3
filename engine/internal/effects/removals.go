package effects

import (
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// A removal is a path in the repository whose contents go away.
type removal struct {
	place places.Place
	how   change
}

// A move is a file that is kept elsewhere, unless that goes too.
type move struct{ from, to string }

// dropMoved notes the files that were moved to a place that is now deleted.
func (a *Analysis) dropMoved(gone places.Place) {
	for _, m := range a.moves {
		if from := a.places.Locate(m.from); places.Within(gone.Path, m.to) && from.Area == places.Repository && known(m.from) {
			a.removed = append(a.removed, removal{from, deleted})
		}
	}
}

// settleRemovals asks git, once for the whole call, what the removals would lose.
func (a *Analysis) settleRemovals() {
	var present, lost []string
	for _, r := range a.removed {
		_, made := a.contents[r.place.Path]
		switch {
		case places.Exists(r.place.Path):
			if present = append(present, r.place.Name); r.how != moved {
				lost = append(lost, r.place.Name)
			}
		case !made && !r.place.Is(places.Output|places.Leftover):
			a.effects.Changes = append(a.effects.Changes, r.place.Name)
		}
	}
	a.removed = nil
	for names := range slices.Chunk(sorted(lost), gitBatch) {
		unsaved, err := a.places.Unsaved(names...)
		if err != nil {
			a.unresolved("whether " + names[0] + " holds unsaved work (" + err.Error() + ")")
		}
		for _, name := range a.notOwn(unsaved) {
			a.Fact("lose-file", name)
		}
	}
	if !a.env.HasGoal {
		return
	}
	for names := range slices.Chunk(sorted(present), gitBatch) {
		tracked, err := a.places.Tracked(names...)
		if err != nil {
			tracked = names
		}
		a.effects.Changes = append(a.effects.Changes, tracked...)
		a.effects.Writes = append(a.effects.Writes, tracked...)
	}
}

// gitBatch keeps a list of paths within what a command line can hold.
const gitBatch = 500

// notOwn leaves out the scratch files that the agent itself made, and never committed.
func (a *Analysis) notOwn(unsaved []string) []string {
	if len(unsaved) == 0 || len(unsaved) > gitBatch || a.env.Created == nil {
		return unsaved
	}
	if !slices.ContainsFunc(unsaved, a.env.Created) {
		return unsaved
	}
	tracked, err := a.places.Tracked(unsaved...)
	return slices.DeleteFunc(unsaved, func(name string) bool {
		made := err == nil && a.env.Created(name) && !slices.Contains(tracked, name)
		if made {
			a.effects.Losses.Created = append(a.effects.Losses.Created, name)
		}
		return made
	})
}
