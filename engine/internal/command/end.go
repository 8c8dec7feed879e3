package command

import (
	"cmp"
	"context"
	"maps"
	"net"
	"slices"

	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/launches"
	"github.com/universal-agent-harness/uah/engine/internal/plan"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/launch"
)

const (
	requestDigits = 8
	// maxAsked is as much as a person can read before approving it.
	maxAsked = 12
)

// end answers the report that a command is over.
func (c Commands) end(ctx context.Context, request launch.Request) (launch.Order, error) {
	if request.Finish {
		failure := ""
		if request.Failed {
			failure = "failed"
		}
		if err := c.Finish(ctx, callerOf(request), callOf(request, request.In, request.Argv), failure); err != nil {
			return launch.Order{}, err
		}
	}
	return c.explain(ctx, request)
}

// explain journals what a command was refused, leaves a request for a person, and words both for the agent.
func (c Commands) explain(ctx context.Context, request launch.Request) (launch.Order, error) {
	s, launched, err := c.launched(ctx, request.Env, request.Launch)
	if err != nil {
		return launch.Order{}, err
	}
	store, err := c.Home.Journal(ctx)
	if err != nil {
		return launch.Order{}, err
	}
	hosts, err := launches.RefusedHosts(ctx, store.Reader, launched)
	if err != nil {
		return launch.Order{}, err
	}
	denials := slices.Concat(hosts, request.Denied)
	if request.Failed {
		denials = append(denials, withheld(ctx, s, launched.Planned)...)
	}
	refusal := launches.Explain(ctx, s.site, launched.Planned, denials, request.Failed)
	if len(refusal.Denied) == 0 {
		return launch.Order{}, nil
	}
	event := launched.Denials(refusal)
	// What was approved for this run is asked for again, since its approval is used up.
	asked := slices.Concat(launched.Planned.Input.Granted, refusal.Askable)
	err = c.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		if launched.Call != 0 && len(refusal.Askable) > 0 && len(asked) <= maxAsked {
			judged, err := judgedCall(ctx, tx.Reader, launched.Call)
			if err != nil {
				return err
			}
			waiting := requestFor(judged, asked)
			shellCall := callOf(request, request.In, request.Argv)
			shellCall.Command = cmp.Or(request.Line, shellCall.Command)
			if err := c.ShowWith(&waiting, shellCall, launches.Asked(asked)); err != nil {
				return err
			}
			event.Approval, event.Asked = waiting.ID, asked
			if _, err := tx.Append(ctx, journal.KindRequest, waiting.ID, waiting); err != nil {
				return err
			}
		}
		_, err := tx.Append(ctx, journal.KindDenial, denialKey(launched.Request), event)
		return err
	})
	return launch.Order{Say: refusal.Text(event.Approval)}, err
}

// launched reads a launch back, with the site that it runs in.
func (c Commands) launched(ctx context.Context, env []string, seq int64) (setting, *launches.Launch, error) {
	store, err := c.Home.Journal(ctx)
	if err != nil {
		return setting{}, nil, err
	}
	launched, err := launches.Read(ctx, store.Reader, seq)
	if err != nil {
		return setting{}, nil, err
	}
	var judged call.Judged
	if launched.Call != 0 {
		if judged, err = judgedCall(ctx, store.Reader, launched.Call); err != nil {
			return setting{}, nil, err
		}
	}
	s, err := c.settingOf(ctx, env, judged.Decision())
	if err == nil {
		s.visit(s.site.Repo.Root, launched.Planned.Input.Call)
	}
	return s, launched, err
}

// withheld names the programs of a failed command that ran without credentials which they could have had.
func withheld(ctx context.Context, s setting, decided *plan.Decided) (denials []launch.Denial) {
	expanded, err := s.site.Expand(ctx, decided)
	for _, program := range slices.Sorted(maps.Keys(decided.Result.Withheld)) {
		if err == nil && s.site.Lacks(decided.Result.Withheld[program], expanded.Hide, expanded.Scrub) {
			denials = append(denials, launch.Denial{Access: "credentials", Target: program})
		}
	}
	return denials
}

func judgedCall(ctx context.Context, r journal.Reader, seq int64) (call.Judged, error) {
	judged := call.Judged{Seq: seq}
	for e, err := range r.Events(ctx, journal.Filter{After: seq - 1, Limit: 1, Pruned: true}) {
		if err == nil {
			err = e.Decode(&judged.Call)
		}
		return judged, err
	}
	return judged, nil
}

// Proxy judges the hosts that a launch asks for on a listener, until ctx ends.
func (c Commands) Proxy(ctx context.Context, seq int64, listener net.Listener, env []string) error {
	s, launched, err := c.launched(ctx, env, seq)
	if err == nil {
		launches.Hosts{Home: c.Home, Launch: launched, Policies: s.rules.Policies}.Serve(ctx, listener, env)
	}
	return err
}
