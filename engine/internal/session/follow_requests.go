package session

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// relistEvery is how late a request that has lapsed may leave the list.
const relistEvery = time.Minute

// waiting lists the requests that wait, oldest first.
func (f *Follower) waiting(ctx context.Context, r journal.Reader, now time.Time) ([]watched.Request, error) {
	if now.Sub(f.listed) < relistEvery {
		return f.requests, nil
	}
	state, err := f.Sessions.Cycle.State(ctx)
	if err != nil {
		return nil, err
	}
	approvals := approval.Approvals{Now: now}
	if state.Live() {
		approvals.Cycle = state.ID
	}
	pending, err := approvals.Pending(ctx, r)
	if err != nil {
		return nil, err
	}
	requests := make([]watched.Request, len(pending))
	for i, request := range pending {
		isSame := func(known watched.Request) bool { return known.ID == request.ID && known.Time.Equal(request.Time) }
		if known := slices.IndexFunc(f.requests, isSame); known >= 0 && f.requests[known].Partial == "" {
			requests[i] = f.requests[known]
		} else if requests[i], err = f.describe(ctx, r, request); err != nil {
			return nil, err
		}
	}
	f.requests, f.listed = requests, now
	return requests, nil
}

func (f *Follower) describe(ctx context.Context, r journal.Reader, request journal.Request) (watched.Request, error) {
	described := watched.Request{
		ID: request.ID, Kind: request.Kind, Digest: request.Digest, Time: request.Time,
		Runtime: request.Runtime, Session: request.Session, Worker: request.Worker,
		Summary: request.Text, Text: request.Text, Programs: request.Programs, Prompted: request.Prompted, Conceals: request.Conceals,
		Effects: []watched.Effect{}, Reasons: []watched.Reason{},
	}
	for _, reason := range request.Reasons {
		described.Reasons = append(described.Reasons, watched.Reason{
			Rule: reason.Rule, Message: reason.Message, Level: reason.Level, Layer: reason.Layer, Approvers: reason.Approvers,
		})
	}
	if request.Detail != "" {
		if text, err := approval.ReadDetail(f.Sessions.Home.Path(), request.Detail); err == nil {
			described.Text = text
		} else {
			described.Partial = err.Error()
		}
	} else if request.Kind == "call" && strings.Contains(request.Text, " …") {
		described.Partial = "only the start of the call is on record"
	}
	call, found, err := r.Last(ctx, journal.Filter{Key: request.ID, Kinds: []string{journal.KindCall}})
	if found && gjson.GetBytes(call.Payload, "digest").Str == request.Digest {
		described.Effects = effectsOf(gjson.GetBytes(call.Payload, "decided.0.input.effects"))
	}
	return described, err
}

// effectsOf lists what the policies were told that a call would do: its facts, and then what it reaches.
func effectsOf(input gjson.Result) []watched.Effect {
	effects := []watched.Effect{}
	add := func(kind string, list gjson.Result) {
		effect := watched.Effect{Kind: kind}
		for _, subject := range list.Array() {
			effect.Subjects = append(effect.Subjects, subject.String())
		}
		if effect.Subjects != nil {
			effects = append(effects, effect)
		}
	}
	facts := input.Get("facts").Map()
	for _, kind := range slices.Sorted(maps.Keys(facts)) {
		add(kind, facts[kind])
	}
	for _, kind := range []string{"deletes", "writes", "hosts", "ports", "reads"} {
		add(kind, input.Get(kind))
	}
	return effects
}
