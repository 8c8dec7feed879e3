package rules

import (
	"context"
	"strings"
	"sync"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/fleet"
)

// keptStanding is a standing, and the files that it was read from.
type keptStanding struct {
	mu      sync.Mutex
	value   fleet.Standing
	watched *watchedFiles
}

// Standing returns what the organisation has set, even when the rules as a whole cannot be read.
func (l *Loader) Standing() fleet.Standing {
	kept := &l.standing
	kept.mu.Lock()
	defer kept.mu.Unlock()
	if kept.watched == nil || !kept.watched.unchanged() {
		kept.watched = &watchedFiles{repo: l.home.Repo}
		if member, err := l.member(kept.watched, ""); err == nil {
			kept.value = member.Standing(context.Background()) // it reads only files
		} else {
			kept.value = fleet.Standing{Unread: map[string]string{SystemDir: ""}}
		}
	}
	return kept.value
}

// PauseLimit is how long a user's pauses may last in a day.
type PauseLimit struct {
	// Set is false where there is no limit. A Max of 0 forbids pausing.
	Set bool
	Max time.Duration
	// By names who says so.
	By string
}

// PauseLimit is that of the profile over its floors. Broken rules are the reason to pause, and
// must not be a way round the limit, so it is then the strictest that any floor is known to set.
func (l *Loader) PauseLimit() (limit PauseLimit) {
	if current, err := l.Current(); err == nil {
		limit.lowerTo(current.Profile, "the profile or its floor")
		return limit
	}
	standing := l.Standing()
	for _, floor := range standing.Floors {
		limit.lowerTo(floor.Profile, "the floor "+floor.Name)
		// Edition 1 promises a pause while a bundle is missing.
		if floor.Imposed && floor.Profile.Edition >= 2 && len(standing.Missing) > 0 {
			return PauseLimit{Set: true, By: "the floor " + floor.Name + ", until uah policy pull has fetched its bundle"}
		}
	}
	for file, text := range standing.Unread {
		if strings.Contains(text, "pause") {
			return PauseLimit{Set: true, By: "the floor " + file + ", until it is mended"}
		}
	}
	return limit
}

func (p *PauseLimit) lowerTo(profile cue.Profile, by string) {
	switch set := profile.Pause; {
	case set.Allowed != nil && !*set.Allowed:
		*p = PauseLimit{Set: true, By: by}
	case set.Max != nil && (!p.Set || set.Max.Duration < p.Max):
		*p = PauseLimit{Set: true, Max: set.Max.Duration, By: by}
	}
}
