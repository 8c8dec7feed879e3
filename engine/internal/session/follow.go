package session

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/watched"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// firstLook is how many of a journal's newest events a follower starts from. The summaries tell of earlier sessions.
	firstLook = 10_000
	// spendWindow is how long after its last event a session may still report its spend, which a stop does without one.
	spendWindow = time.Hour
)

// Follower keeps up with what goes on in a worktree. After its first look it reads only what is new.
// It reads no rule, and is not safe for concurrent use.
type Follower struct {
	Sessions *Sessions

	followed *journal.Journal
	after    int64
	sessions map[string]*watched.Session
	// checked holds each gate's last verdict.
	checked map[string]verdict
	// requests were listed at that time, which is zero once an event may have changed them.
	requests []watched.Request
	listed   time.Time
}

type verdict struct {
	word string
	at   time.Time
}

// Look returns what goes on now. It creates no journal.
func (f *Follower) Look(ctx context.Context) (watched.Worktree, error) {
	now, h := time.Now().UTC(), f.Sessions.Home
	seen := watched.Worktree{Root: h.Repo.Root}
	if !h.HasJournal() {
		return seen, nil
	}
	j, err := h.Journal(ctx)
	if err == nil && j != f.followed {
		err = f.start(ctx, j)
	}
	if err == nil {
		err = f.readEvents(ctx, j.Reader)
	}
	if err == nil {
		seen.Sessions, err = f.current(ctx, j.Reader, now)
	}
	if err == nil {
		seen.Requests, err = f.waiting(ctx, j.Reader, now)
	}
	if err != nil {
		f.followed = nil // whatever takes the journal's place is read afresh
		return watched.Worktree{Root: h.Repo.Root}, err
	}
	seen.PausedUntil, _ = f.Sessions.PausedUntil()
	return seen, nil
}

func (f *Follower) start(ctx context.Context, j *journal.Journal) error {
	head, err := j.Head(ctx)
	if err != nil {
		return err
	}
	*f = Follower{
		Sessions: f.Sessions, followed: j, after: max(head.Seq-firstLook, 0),
		sessions: map[string]*watched.Session{}, checked: map[string]verdict{},
	}
	summaries, err := List(ctx, j.Reader)
	for _, summary := range summaries {
		f.sessions[summary.ID] = &watched.Session{ID: summary.ID, Runtime: summary.Runtime, Began: summary.Began, Last: summary.Last, Ended: summary.Ended}
	}
	return err
}

func (f *Follower) readEvents(ctx context.Context, r journal.Reader) error {
	for e, err := range r.Events(ctx, journal.Filter{After: f.after}) {
		if err != nil {
			return err
		}
		f.after = e.Seq
		event := gjson.ParseBytes(e.Payload)
		switch e.Kind {
		case journal.KindRequest, journal.KindApproval, journal.KindReceipt, journal.KindCycle:
			f.listed = time.Time{}
		case journal.KindProof:
			for _, gate := range event.Get("result.gates").Array() {
				f.checked[gate.Get("name").Str] = verdict{gate.Get("verdict").Str, event.Get("time").Time()}
			}
		case journal.KindCall, journal.KindResult, journal.KindLaunch, journal.KindUnconfined, journal.KindStop, journal.KindUnverified,
			journal.KindSessionStart, journal.KindSessionEnd, watched.KindHalt:
			f.hear(e.Kind, event)
		}
	}
	return nil
}

// hear adds an event to its session. It counts the calls too, because release 1 keeps no summaries.
func (f *Follower) hear(kind string, event gjson.Result) {
	id, at := event.Get("session").Str, event.Get("time").Time()
	if id == "" {
		return
	}
	if f.sessions[id] == nil {
		f.sessions[id] = &watched.Session{ID: id, Runtime: event.Get("runtime").Str, Began: at}
	}
	session := f.sessions[id]
	if !at.Before(session.Last) && kind != watched.KindHalt {
		session.Last, session.Ended = at, kind == journal.KindSessionEnd
	}
	switch kind {
	case journal.KindCall:
		hearCall(session, at, event)
	case journal.KindLaunch:
		if purpose := event.Get("for").Str; purpose == "call" || purpose == "agent" {
			session.Tier = event.Get("tier").Str
		}
	case journal.KindUnconfined:
		session.Tier = "none"
	case watched.KindHalt:
		session.Halt = haltEvent{journal.Stamp{Time: at}, event.Get("by").Str, event.Get("reason").Str, event.Get("lifted").Bool()}.halt()
	}
}

func hearCall(session *watched.Session, at time.Time, event gjson.Result) {
	call := watched.Call{Time: at, Tool: event.Get("tool").Str, Summary: event.Get("summary").Str, Outcome: event.Get("outcome").Str}
	session.LastCall = call
	session.Calls++
	switch input := event.Get("decided.0.input"); {
	case call.Outcome == policies.Deny.String():
		session.Refused++
	case call.Outcome == policies.Allow.String() && input.Get("call.kind").Str == "shell":
		session.Tier = cmp.Or(input.Get("confinement.tier").Str, "none")
	}
}

// current lists the sessions of the last day, and those that are halted.
func (f *Follower) current(ctx context.Context, r journal.Reader, now time.Time) (sessions []watched.Session, err error) {
	for _, id := range slices.Sorted(maps.Keys(f.sessions)) {
		session := f.sessions[id]
		isNew := session.Gates == nil
		if isNew || now.Sub(session.Last) < spendWindow {
			if err := addSummary(ctx, r, session); err != nil {
				return nil, err
			}
		}
		if own.IsProbe(id) || now.Sub(session.Last) > watched.Span && session.Halt == nil {
			delete(f.sessions, id)
			continue
		}
		session.Gates = map[string]string{}
		for name, verdict := range f.checked {
			if verdict.at.After(session.Began) {
				session.Gates[name] = verdict.word
			}
		}
		sessions = append(sessions, *session)
	}
	return sessions, nil
}

func addSummary(ctx context.Context, r journal.Reader, session *watched.Session) error {
	summary, found, err := stored(ctx, r, session.ID)
	if !found {
		return err
	}
	session.Calls, session.Refused = max(session.Calls, summary.Calls+summary.Refused), max(session.Refused, summary.Refused)
	session.Began, session.Subagents, session.Halt = summary.Began, summary.Subagents, summary.Halt
	session.Spend = watched.Spend(summary.Spend)
	return nil
}
