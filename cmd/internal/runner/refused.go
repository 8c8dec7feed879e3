package runner

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// RefusedCall is something that a worker tried and did not get. A worker may well not mention it.
type RefusedCall struct {
	Worker string `json:"worker"`
	State  string `json:"state"`
	// Call is the tool and what it was to act on.
	Call string `json:"call"`
	Why  string `json:"why"`
	// Request is for "uah approve", if a person could let the call through.
	Request string `json:"request,omitempty"`
	// Whole is all of an approved call, for the session that must make it again.
	Whole string `json:"-"`
}

// refusedCalls lists, once each, what the hooks and confinement have refused since an event.
func (r *run) refusedCalls(ctx context.Context, t journal.Turn, after int64) (refused []RefusedCall, err error) {
	j, err := r.worktree.Journal(ctx)
	if err != nil {
		return nil, err
	}
	for e, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall, journal.KindDenial}, After: after}) {
		if err != nil {
			return nil, err
		}
		found, err := refusalsIn(e)
		if err != nil {
			return nil, err
		}
		for _, one := range found {
			if one.Worker, one.State = t.Worker, t.State; !slices.Contains(refused, one) {
				refused = append(refused, one)
			}
		}
	}
	return refused, nil
}

func refusalsIn(e journal.Event) (found []RefusedCall, err error) {
	if e.Kind == journal.KindDenial {
		var denials journal.Denials
		err = e.Decode(&denials)
		for _, denial := range denials.Denied {
			refused := RefusedCall{Call: denials.Summary, Why: "confinement refused: " + denial.Access + " " + denial.Target}
			if slices.Contains(denials.Asked, denial) {
				refused.Request = denials.Approval
			}
			found = append(found, refused)
		}
		return found, err
	}
	var call journal.Call
	if err := e.Decode(&call); err != nil || call.Outcome == policies.Allow || call.Observed || call.Paused {
		return nil, err
	}
	refused := RefusedCall{Call: cmp.Or(strings.TrimSpace(call.Tool+" "+call.Summary), "a call"), Why: call.Error}
	if len(call.Decided) > 0 {
		decision := call.Decided[0].Decision
		refused.Why = oneLine(messages(slices.Concat(decision.Deny, decision.Ask)))
	}
	if call.Outcome == policies.Ask {
		refused.Request = call.Request
	}
	return []RefusedCall{refused}, nil
}
