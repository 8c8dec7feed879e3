package watch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/internal/watched"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	defaultWhile = "1h"
	labelWidth   = 9
)

var errNotWaiting = errors.New("this request no longer waits")

// describeRequest is all that a person answers: the call, what it would do, and why it asks.
func describeRequest(request watched.Request) []paragraph {
	lines := strings.Split(strings.TrimSuffix(request.Text, "\n"), "\n")
	digits, escaped := len(strconv.Itoa(len(lines))), false
	var text []paragraph
	// The margin keeps the call's text from passing for uah's own, and tells a new line from one that goes on.
	for i, row := range lines {
		shown := exact(row)
		escaped = escaped || shown != row
		text = append(text, paragraph{lead: lineOf(term.Faint, fmt.Sprintf("%*d| ", digits+1, i+1)), margin: "| ", body: styled(plain, shown), verbatim: true})
	}
	text = append(text, paragraph{})
	label := func(name string) span { return styled(term.Strong, fit(name, labelWidth)) }
	for i, effect := range request.Effects {
		text = append(text, labelled(label(onFirst(i, "Effects")), exact(effect.Kind+": "+subjectsOf(effect))))
	}
	for i, reason := range request.Reasons {
		text = append(text, labelled(label(onFirst(i, "Why")), reason.Message+" ("+ruleOf(reason)+")"))
	}
	for i, note := range notesOn(request, escaped) {
		text = append(text, paragraph{lead: line{label(onFirst(i, "Note"))}, body: styled(term.Notice, note)})
	}
	return text
}

func onFirst(i int, label string) string {
	if i > 0 {
		return ""
	}
	return label
}

func notesOn(request watched.Request, escaped bool) (notes []string) {
	if request.Partial != "" {
		notes = append(notes, "This is not all of it: "+request.Partial+".")
	}
	if request.Conceals {
		notes = append(notes, "A redacted part holds more than a token, so it may hide part of what this does.")
	} else if strings.Contains(request.Text, "[redacted:") {
		notes = append(notes, "It has secrets that are redacted, and a yes covers whatever they are.")
	}
	if escaped {
		notes = append(notes, "It holds characters that are hidden or not ASCII. They are shown as escapes.")
	}
	if len(request.Programs) > 0 {
		notes = append(notes, "A yes also covers later calls of "+strings.Join(request.Programs, ", ")+".")
	}
	if request.Prompted {
		notes = append(notes, "The agent's own prompt may be asking too. An answer here does not close it.")
	}
	return notes
}

// requestPage holds a copy of the request, so its keys answer that one and no other.
func (s *screen) requestPage(entry item) *page {
	request := *entry.request
	p := &page{title: fmt.Sprintf("Request %s: %s asks for this %s", request.ID, asker(request), request.Kind)}
	p.text = append([]paragraph{
		labelled(styled(term.Faint, request.Time.Local().Format(time.TimeOnly)+" in "), paths.ShortenHome(entry.worktree.Root)), {},
	}, describeRequest(request)...)
	p.actions = []action{
		{"y", "approve once", true, func() tea.Cmd { return s.approve(entry, engine.Terms{}, nil) }},
		{"w", "for a while", true, func() tea.Cmd { return s.askHowLong(entry) }},
		{"r", "refuse", false, func() tea.Cmd { return s.askReason(entry) }},
	}
	if entry.session != nil {
		p.actions = append(p.actions, s.sessionActions(entry)[:2]...)
	}
	if request.Partial != "" {
		p.closed = "It cannot be shown in full, so it cannot be approved here."
	}
	p.follow = func() tea.Cmd {
		if i := position(s.list.requests, entry.name()); i < 0 || !isSameRequest(*s.list.requests[i].request, request) {
			p.closed = "This request no longer waits as it is shown here."
		}
		return nil
	}
	return p
}

func (s *screen) askHowLong(entry item) tea.Cmd {
	s.question = &question{
		text: "For how long may this call be repeated? Enter gives " + defaultWhile + ".",
		submit: func(answer string) tea.Cmd {
			length, err := time.ParseDuration(cmp.Or(strings.TrimSpace(answer), defaultWhile))
			if err != nil || length <= 0 {
				s.notice = styled(term.Bad, "That is not a length of time, such as 30m or 8h.")
				return nil
			}
			return s.approve(entry, engine.Terms{For: length}, nil)
		},
	}
	return nil
}

// stillWaiting returns the journal's request, if it waits and is the one that was shown.
func stillWaiting(ctx context.Context, w *engine.Worktree, shown watched.Request) (journal.Request, error) {
	waiting, err := w.Requests(ctx)
	if err != nil {
		return journal.Request{}, err
	}
	for _, request := range waiting {
		if request.ID == shown.ID && request.Digest == shown.Digest && request.Time.Equal(shown.Time) {
			return request, nil
		}
	}
	return journal.Request{}, errNotWaiting
}

// approve signs the request that was shown. The passphrase is nil until the key has asked for one.
func (s *screen) approve(entry item, terms engine.Terms, passphrase []byte) tea.Cmd {
	return s.work("Signing", entry.worktree.Root, func(w *engine.Worktree) (update, error) {
		request, err := stillWaiting(s.ctx, w, *entry.request)
		if err != nil {
			return nil, err
		}
		key, err := s.person.key(s.ctx, w, request.ID, passphrase)
		if locked, ok := errors.AsType[lockedKey](err); ok {
			return s.askPassphrase(locked, entry, terms), nil
		} else if err != nil {
			return nil, err
		}
		grant, decision, err := w.Approve(s.ctx, request, key, terms)
		switch {
		case err != nil:
			return nil, err
		case decision.Outcome != policies.Allow:
			return nil, objection("Nothing was approved.", slices.Concat(decision.Deny, decision.Ask))
		case len(decision.Ask) > 0:
			return s.done("Signed. " + decision.Ask[0].Message), nil
		}
		uses := "once, until "
		if grant.Reusable {
			uses = "until "
		}
		return s.answered(entry, "Approved "+request.ID+" "+uses+clockTime(grant.Expires)+". The agent must make the same call again."), nil
	})
}

// clockTime names the day only if that is another.
func clockTime(t time.Time) string {
	if t.Local().Format(time.DateOnly) == time.Now().Format(time.DateOnly) {
		return t.Local().Format("15:04")
	}
	return t.Local().Format("Jan 2 15:04")
}

func objection(lead string, reasons []policies.Reason) error {
	for _, reason := range reasons {
		if lead += fmt.Sprintf("\n%s (rule %s)", reason.Message, reason.Rule); reason.Next != "" {
			lead += "\nnext: " + reason.Next
		}
	}
	return errors.New(lead)
}

func (s *screen) askPassphrase(locked lockedKey, entry item, terms engine.Terms) update {
	return func() tea.Cmd {
		s.question = &question{
			text: locked.question, secret: true,
			submit: func(answer string) tea.Cmd { return s.approve(entry, terms, append([]byte{}, answer...)) },
		}
		return nil
	}
}

func (s *screen) answered(entry item, text string) update {
	return func() tea.Cmd {
		s.list.passOn(entry)
		return s.done(text)()
	}
}

func (s *screen) askReason(entry item) tea.Cmd {
	s.question = &question{
		text:   "Refuse " + entry.request.ID + ". What should the agent be told?",
		submit: func(reason string) tea.Cmd { return s.refuse(entry, reason) },
	}
	return nil
}

func (s *screen) refuse(entry item, reason string) tea.Cmd {
	return s.work("Refusing", entry.worktree.Root, func(w *engine.Worktree) (update, error) {
		request, err := stillWaiting(s.ctx, w, *entry.request)
		switch {
		case err != nil:
			return nil, err
		case strings.TrimSpace(reason) == "":
			return s.answered(entry, "Refused "+request.ID+", with no reason."), w.Revoke(s.ctx, request)
		}
		err = w.Own(own.Key{}).Refuse(s.ctx, request, s.person.Name, reason)
		return s.answered(entry, "Refused "+request.ID+". The agent reads the reason at its next call."), err
	})
}
