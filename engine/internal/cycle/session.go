package cycle

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// How a worker's name is known.
const (
	declared = "declared"
	observed = "observed"
	signed   = "signed"
)

// maxSessions is how many of the newest bindings are searched for a worker's name.
const maxSessions = 64

// identity is what hooks have seen of a move's worker.
type identity struct {
	identity         string
	runtime, session string
	// bound is the name that the caller's own session goes by.
	bound string
}

func sessionKey(runtime, session string) string { return "session " + runtime + " " + session }

// boundName returns the worker that hooks have tied a session to, or "".
func boundName(ctx context.Context, r journal.Reader, runtime, session string) (string, error) {
	if session == "" {
		return "", nil
	}
	var binding journal.Binding
	event, found, err := r.Last(ctx, journal.Filter{Key: sessionKey(runtime, session), Kinds: []string{journal.KindBinding}})
	if found {
		err = event.Decode(&binding)
	}
	return binding.Worker, err
}

// namedSession returns the newest session that gave a worker's name. Its stamp is empty if none did.
func namedSession(ctx context.Context, r journal.Reader, worker string) (journal.Binding, error) {
	for event, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindBinding}, Newest: true, Limit: maxSessions}) {
		var binding journal.Binding
		if err == nil {
			err = event.Decode(&binding)
		}
		if err != nil || !binding.Adopted && named(worker)(binding.Worker) {
			return binding, err
		}
	}
	return journal.Binding{}, nil
}

func (t *turn) identify(ctx context.Context) (who identity, err error) {
	who = identity{identity: declared, runtime: home.Redact(t.Runtime), session: home.Redact(t.Session)}
	if who.bound, err = boundName(ctx, t.journal.Reader, t.Runtime, t.Session); err != nil || who.bound != "" {
		if named(t.Worker)(who.bound) {
			who.identity = observed
		}
		return who, err
	}
	binding, err := namedSession(ctx, t.journal.Reader, t.Worker)
	if binding.Session != "" {
		who.identity, who.runtime, who.session = observed, binding.Runtime, binding.Session
	}
	return who, err
}
