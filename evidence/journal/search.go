package journal

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/policies"
)

// Search picks events by their content, which unlike a [Filter] means reading them. The zero value picks all.
type Search struct {
	Kinds, Outcomes       []string
	Rule, Runtime, Worker string
	// Session is the start of an id, and Text any part of the payload.
	Session, Text string
	Since         time.Time
	// SkipRoutine leaves out heartbeats, what only repeats another event, and the results of calls that succeeded.
	SkipRoutine bool
	// Last keeps only so many of the newest.
	Last int
}

// Search passes each matching event after the given one to found, oldest first.
// It returns the last event that it has dealt with, to go on from.
func (r Reader) Search(ctx context.Context, s Search, after int64, found func(Event) error) (int64, error) {
	head, err := r.Head(ctx)
	if err == nil && (s.Last > 0 || !s.Since.IsZero()) {
		after, err = r.rewind(ctx, s, after)
	}
	if err != nil {
		return after, err
	}
	for e, err := range r.Events(ctx, Filter{Kinds: s.Kinds, After: after}) {
		if err == nil && s.matches(e) {
			err = found(e)
		}
		if err != nil {
			return after, err
		}
		after = e.Seq
	}
	return max(after, head.Seq), nil
}

// clockSlack is how far events may be out of order: each is stamped before it waits its turn, and clocks get set.
const clockSlack = 24 * time.Hour

// rewind walks back from the end to just before the first event that is wanted.
func (r Reader) rewind(ctx context.Context, s Search, after int64) (int64, error) {
	matched := 0
	for e, err := range r.Events(ctx, Filter{Kinds: s.Kinds, After: after, Newest: true}) {
		if err != nil {
			return after, err
		}
		if s.matches(e) {
			if matched++; matched == s.Last {
				return e.Seq - 1, nil
			}
		} else if at := e.time(); !at.IsZero() && at.Add(clockSlack).Before(s.Since) {
			return e.Seq, nil
		}
	}
	return after, nil
}

func (s Search) matches(e Event) bool {
	if s.Text != "" {
		escaped, _ := json.Marshal(s.Text) // as the payload spells it
		if !bytes.Contains(e.Payload, escaped[1:len(escaped)-1]) {
			return false
		}
	}
	if s.SkipRoutine && (slices.Contains([]string{KindHeartbeat, KindRehearsal, KindRequest}, e.Kind) || e.Kind == KindResult && !e.Gist().Failed) {
		return false
	}
	if s.Rule+s.Runtime+s.Worker+s.Session == "" && s.Since.IsZero() && len(s.Outcomes) == 0 {
		return true
	}
	g := e.Gist()
	is := func(want, got string) bool { return want == "" || want == got }
	return is(s.Runtime, g.Runtime) && is(s.Worker, g.Worker) && strings.HasPrefix(g.Session, s.Session) && !g.Time.Before(s.Since) &&
		(len(s.Outcomes) == 0 || slices.Contains(s.Outcomes, g.Outcome)) &&
		(s.Rule == "" || slices.ContainsFunc(g.Reasons(), func(r policies.Reason) bool { return r.Rule == s.Rule }))
}

// Gist is what events of many kinds have in common.
type Gist struct {
	Stamp
	Outcome string `json:"outcome"`
	Failed  bool   `json:"failed"`
}

// Gist reads as much of the payload as it can, so that a damaged event can still be listed.
func (e Event) Gist() (g Gist) {
	_ = json.Unmarshal(e.Payload, &g)
	return g
}

// Reasons lists the reasons of every decision in the stamp, each decision's strictest first.
func (s Stamp) Reasons() (reasons []policies.Reason) {
	for _, record := range s.Decided {
		reasons = slices.Concat(reasons, record.Decision.Deny, record.Decision.Ask, record.Decision.Warn)
	}
	return reasons
}

// Find returns the latest call with the request id that is given, or else the event with that number,
// which has no payload if it was pruned.
func (r Reader) Find(ctx context.Context, name string) (Event, bool, error) {
	if name == "" {
		return Event{}, false, nil
	}
	e, found, err := r.Last(ctx, Filter{Kinds: []string{KindCall}, Key: name})
	seq, notNumber := strconv.ParseInt(name, 10, 64)
	if err != nil || found || notNumber != nil {
		return e, found, err
	}
	for e, err := range r.Events(ctx, Filter{After: seq - 1, Limit: 1, Pruned: true}) {
		return e, e.Seq == seq, err
	}
	return Event{}, false, nil
}
