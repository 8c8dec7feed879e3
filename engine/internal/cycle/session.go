package cycle

import (
	"context"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// How a worker's name is known.
const (
	declared = "declared"
	observed = "observed"
)

// identity is what hooks have seen of a move's worker.
type identity struct {
	identity         string
	runtime, session string
	// bound is the name that the caller's own session goes by.
	bound string
}

func sessionKey(runtime, session string) string { return "session " + runtime + " " + session }

// Binding returns the worker that hooks have tied a session to. Its name is empty if there is none.
func Binding(ctx context.Context, r journal.Reader, runtime, session string) (binding journal.Binding, err error) {
	if session == "" {
		return binding, nil
	}
	event, found, err := r.Last(ctx, journal.Filter{Key: sessionKey(runtime, session), Kinds: []string{journal.KindBinding}})
	if found {
		err = event.Decode(&binding)
	}
	return binding, err
}

// latestBinding returns the newest binding after an event that is wanted.
func latestBinding(ctx context.Context, r journal.Reader, after int64, wanted func(journal.Binding) bool) (journal.Binding, error) {
	for event, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindBinding}, After: after, Newest: true}) {
		var binding journal.Binding
		if err == nil {
			err = event.Decode(&binding)
		}
		if err != nil || wanted(binding) {
			return binding, err
		}
	}
	return journal.Binding{}, nil
}

func (t *turn) identify(ctx context.Context) (identity, error) {
	who := identity{identity: declared, runtime: redact(t.Runtime)}
	binding, err := Binding(ctx, t.journal.Reader, t.Runtime, t.Session)
	if who.bound = binding.Worker; err == nil && who.bound == "" {
		binding, err = latestBinding(ctx, t.journal.Reader, 0, func(b journal.Binding) bool { return !b.Adopted && named(t.Worker)(b.Worker) })
	}
	if named(t.Worker)(binding.Worker) {
		who.identity, who.runtime, who.session = observed, binding.Runtime, binding.Session
	}
	return who, err
}
