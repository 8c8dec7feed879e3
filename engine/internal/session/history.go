package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/policies"
)

// maxCandidates is how many sessions an error names.
const maxCandidates = 5

// Overview is one session's line in a list.
type Overview struct {
	ID      string    `json:"id"`
	Runtime string    `json:"runtime"`
	Began   time.Time `json:"began"`
	Last    time.Time `json:"last"`
	Ended   bool      `json:"ended"`
	// Calls counts them all. Asked and Refused are among them.
	Calls     int64 `json:"calls"`
	Asked     int64 `json:"asked"`
	Refused   int64 `json:"refused"`
	Subagents int64 `json:"subagents"`
	Spend     Spend `json:"spend"`

	// after is the journal's last event before the session's first.
	after     int64
	untrusted []string
}

// hookKinds are the events that tell of a session.
var hookKinds = []string{journal.KindCall, journal.KindSessionStart, journal.KindSessionEnd, journal.KindStop, journal.KindUnverified}

// recorded returns the home whose journal has the sessions that worked here, and a function that releases it.
func (s *Sessions) recorded() (*home.Home, func()) {
	if origin, found := s.Home.Origin(); found && !s.Home.HasJournal() {
		theirs := home.New(origin)
		return theirs, func() { _ = theirs.Close() } // it was only read
	}
	return s.Home, func() {}
}

// History lists the sessions, the latest first. It creates no journal.
func (s *Sessions) History(ctx context.Context) ([]Overview, error) {
	recorded, release := s.recorded()
	defer release()
	return history(ctx, recorded)
}

// history adds up the events, because release 1 kept no summaries, and a call that could not be judged is in none.
func history(ctx context.Context, h *home.Home) ([]Overview, error) {
	if !h.HasJournal() {
		return []Overview{}, nil
	}
	j, err := h.Journal(ctx)
	if err != nil {
		return nil, err
	}
	byID := map[string]*Overview{}
	for e, err := range j.Events(ctx, journal.Filter{Kinds: hookKinds}) {
		if err != nil {
			return nil, err
		}
		if id := gjson.GetBytes(e.Payload, "session").Str; id != "" {
			byID[id] = cmp.Or(byID[id], &Overview{ID: id, after: e.Seq - 1})
			byID[id].count(e)
		}
	}
	summaries, err := List(ctx, j.Reader)
	for _, summary := range summaries {
		byID[summary.ID] = cmp.Or(byID[summary.ID], &Overview{ID: summary.ID, Began: summary.Began, after: summary.After})
		byID[summary.ID].add(summary)
	}
	all := []Overview{}
	for _, session := range byID {
		if !own.IsProbe(session.ID) {
			all = append(all, *session)
		}
	}
	slices.SortFunc(all, func(a, b Overview) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(b.after, a.after)) })
	return all, err
}

func (o *Overview) count(e journal.Event) {
	o.Last, o.Ended = gjson.GetBytes(e.Payload, "time").Time(), e.Kind == journal.KindSessionEnd
	if o.Began.IsZero() {
		o.Began, o.Runtime = o.Last, gjson.GetBytes(e.Payload, "runtime").Str
	}
	if e.Kind != journal.KindCall {
		return
	}
	o.Calls++
	switch gjson.GetBytes(e.Payload, "outcome").Str {
	case policies.Allow.String():
	case policies.Ask.String():
		o.Asked++
	default:
		o.Refused++
	}
}

// add takes in what only the summary knows. Its counts are the greater ones once events have been pruned.
func (o *Overview) add(s Summary) {
	o.Runtime, o.Subagents, o.Spend, o.untrusted = cmp.Or(o.Runtime, s.Runtime), s.Subagents, s.Spend, s.Untrusted
	o.Calls, o.Asked, o.Refused = max(o.Calls, s.Calls+s.Refused), max(o.Asked, s.Asked), max(o.Refused, s.Refused)
	if s.Began.Before(o.Began) {
		o.Began = s.Began
	}
	if s.Last.After(o.Last) {
		o.Last, o.Ended = s.Last, s.Ended
	}
}

// pick returns the session with an id, or the only one whose id starts so. With none given, that is the latest.
func pick(latestFirst []Overview, prefix string) (Overview, error) {
	if len(latestFirst) == 0 {
		return Overview{}, errors.New("no session is recorded in this worktree")
	}
	var matches []Overview
	for _, session := range latestFirst {
		if prefix == "" || session.ID == prefix {
			return session, nil
		}
		if strings.HasPrefix(session.ID, prefix) {
			matches = append(matches, session)
		}
	}
	switch len(matches) {
	case 0:
		return Overview{}, fmt.Errorf("no session's id starts with %q\nnext: uah session list", prefix)
	case 1:
		return matches[0], nil
	}
	var ids []string
	for _, session := range matches[:min(len(matches), maxCandidates)] {
		ids = append(ids, session.ID)
	}
	return Overview{}, fmt.Errorf("the ids of %d sessions start with %q, among them %q\nnext: give more of the id", len(matches), prefix, ids)
}
