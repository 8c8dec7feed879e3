// Package agreements lists all that a repository's rules would have uah run or post to, for "uah agree" and "uah doctor".
package agreements

import (
	"errors"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/consent"
	"github.com/universal-agent-harness/uah/internal/own"
)

// Of returns the state of each setting that needs the user's agreement. With an error, it returns those that could be read.
func Of(w *engine.Worktree) ([]consent.State, error) {
	states := []consent.State{}
	profile, err := w.Profile()
	if err != nil {
		return states, err
	}
	items := Destinations(w, profile)
	if item, needed := Collector(w, profile); needed {
		items = append(items, item)
	}
	sources := w.Own(own.Key{}).Sources()
	err = sources.Err
	for _, item := range append(items, sources.Items()...) {
		state, unread := item.State()
		if err = errors.Join(err, unread); unread == nil {
			states = append(states, state)
		}
	}
	return states, err
}
