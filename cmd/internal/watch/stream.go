package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
)

// Stream prints what changes, a record at a time, for a pipe or a program.
type Stream struct {
	Out  io.Writer
	JSON bool
	// Once ends it after what there is now.
	Once bool

	told map[string]watched.Worktree
}

// change is one record of the stream.
type change struct {
	term.Versioned
	// Event is "waiting" or "closed" for a request, "session", and "problem" or "resolved" for a repository.
	Event      string           `json:"event"`
	Time       time.Time        `json:"time"`
	Repository string           `json:"repository"`
	Request    *watched.Request `json:"request,omitempty"`
	Session    *watched.Session `json:"session,omitempty"`
	Problem    string           `json:"problem,omitempty"`
}

// Run prints until ctx ends or the reader leaves. here is the worktree that uah was started in, or empty.
func (s *Stream) Run(ctx context.Context, here string) (err error) {
	s.told = map[string]watched.Worktree{}
	if s.Once {
		return s.print(newFeed(here).once(ctx))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	newFeed(here).follow(ctx, func(worktrees []watched.Worktree) {
		if failure := s.print(worktrees); failure != nil {
			err = failure
			stop()
		}
	})
	return err
}

// print puts what waits first.
func (s *Stream) print(worktrees []watched.Worktree) error {
	now := time.Now().UTC()
	var requests, others []change
	for _, worktree := range worktrees {
		was := s.told[worktree.Root]
		base := change{Time: now, Repository: worktree.Root}
		if worktree.Fault != "" {
			worktree.Requests, worktree.Sessions = was.Requests, was.Sessions // they are unknown, not closed
		}
		if !now.Before(worktree.PausedUntil) {
			worktree.PausedUntil = time.Time{} // so that its end is told once
		}
		requests = append(requests, requestChanges(base, was.Requests, worktree.Requests)...)
		others = append(others, otherChanges(base, was, worktree)...)
		s.told[worktree.Root] = worktree
	}
	var out strings.Builder
	for _, c := range slices.Concat(requests, others) {
		if s.JSON {
			out.WriteString(c.json())
		} else {
			out.WriteString(c.text(s.told[c.Repository]))
		}
	}
	_, err := io.WriteString(s.Out, out.String())
	return err
}

func requestChanges(base change, was, is []watched.Request) (changes []change) {
	for _, request := range was {
		if !slices.ContainsFunc(is, func(r watched.Request) bool { return r.ID == request.ID }) {
			base.Event, base.Request = "closed", &request
			changes = append(changes, base)
		}
	}
	for _, request := range is {
		if !slices.ContainsFunc(was, func(r watched.Request) bool { return isSameRequest(r, request) }) {
			base.Event, base.Request = "waiting", &request
			changes = append(changes, base)
		}
	}
	return changes
}

func isSameRequest(a, b watched.Request) bool {
	return a.ID == b.ID && a.Digest == b.Digest && a.Time.Equal(b.Time)
}

func otherChanges(base change, was, is watched.Worktree) (changes []change) {
	if problem := problemOf(is, base.Time); problem != problemOf(was, time.Time{}) {
		c := base
		if c.Event, c.Problem = "problem", problem; problem == "" {
			c.Event = "resolved"
		}
		changes = append(changes, c)
	}
	for _, session := range is.Sessions {
		i := slices.IndexFunc(was.Sessions, func(s watched.Session) bool { return s.ID == session.ID })
		if isLive(session, base.Time) && (i < 0 || differs(was.Sessions[i], session)) {
			base.Event, base.Session = "session", &session
			changes = append(changes, base)
		}
	}
	return changes
}

// differs ignores the time of the last event, which moves with each result.
func differs(a, b watched.Session) bool {
	a.Last = b.Last
	return !reflect.DeepEqual(a, b)
}

func isLive(session watched.Session, now time.Time) bool {
	return session.Halt != nil || now.Sub(session.Last) < liveFor
}

// json is one line of ASCII, so that it is safe on a terminal too.
func (c change) json() string {
	encoded, _ := json.Marshal(c) // only text, times and numbers
	var out strings.Builder
	for _, r := range string(encoded) {
		if isPlainASCII(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String() + "\n"
}

// text starts with the time. The further lines of a request are indented, so that none can pass for a record.
func (c change) text(worktree watched.Worktree) string {
	words := []string{c.Time.Local().Format(time.TimeOnly), fit(c.Event, len("resolved")), paths.ShortenHome(c.Repository)}
	var details []paragraph
	switch c.Event {
	case "waiting":
		words = append(words, c.Request.ID, asker(*c.Request))
		details = append(describeRequest(*c.Request), prose(plain, "next: "+commandIn(c.Repository)+" approve "+c.Request.ID))
	case "closed":
		words = append(words, c.Request.ID, c.Request.Summary)
	case "session":
		words = append(words, sessionWords(*c.Session, worktree, c.Time)...)
	default:
		words = append(words, c.Problem)
	}
	var out strings.Builder
	out.WriteString(strings.TrimSpace(visible(strings.Join(words, "  "))) + "\n")
	for _, detail := range details {
		if row := detail.rows(math.MaxInt)[0].render(math.MaxInt, false); row != "" {
			out.WriteString("    " + row + "\n")
		}
	}
	return out.String()
}

func sessionWords(session watched.Session, worktree watched.Worktree, now time.Time) []string {
	state := stateOf(session, worktree.Requests, now).text
	if session.Halt != nil {
		state = haltOf(*session.Halt)
	}
	return []string{
		session.Runtime + " " + shortID(session.ID), state, "tier " + tierOf(session).text, "gates " + gateList(session.Gates),
		"spend " + spendOf(session.Spend), lastCall(session.LastCall),
	}
}
