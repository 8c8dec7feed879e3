package notify

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// The topics of messages. All but the last are words of a destination's "on".
const (
	approval   = "approval"
	refusal    = "refusal"
	unverified = "unverified"
	test       = "test"
)

const maxReasons = 3

// message is what a plain webhook or a command gets, in the shape that Standard Webhooks recommends.
type message struct {
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      details   `json:"data"`

	topic string
	// id is the same for every attempt to deliver one event.
	id string
}

// details holds nothing of an agent's that has not been through [inert].
type details struct {
	Version int `json:"version"`
	// Title is in uah's own words alone, and Text is all the rest, for a person to read.
	Title      string   `json:"title"`
	Text       string   `json:"text"`
	Repository string   `json:"repository,omitempty"`
	Worktree   string   `json:"worktree,omitempty"`
	Host       string   `json:"host"`
	Runtime    string   `json:"runtime,omitempty"`
	Session    string   `json:"session,omitempty"`
	Event      int64    `json:"event,omitempty"`
	Request    string   `json:"request,omitempty"`
	Summary    string   `json:"summary,omitempty"`
	Rules      []string `json:"rules"`
	Next       string   `json:"next,omitempty"`
	// HeldBack counts the messages of this type that the destination has not had since its last one.
	HeldBack int `json:"held_back"`
}

// writer words the messages of one worktree.
type writer struct {
	repository, worktree, host string
	secrets                    []string
}

// newWriter takes a nil worktree for a test from outside any repository.
func newWriter(ctx context.Context, w *engine.Worktree, all []Destination) writer {
	wr := writer{secrets: secretsOf(all)}
	wr.host, _ = os.Hostname() // a message is worth having without it
	if w != nil {
		wr.repository, _ = secrets.Redact(w.Repo.Name(ctx))
		wr.worktree = paths.ShortenHome(w.Repo.Root)
	}
	return wr
}

// clean makes recorded text fit to leave the machine. Redacting comes first, because a secret that was cut or bracketed is no longer recognised.
func (wr writer) clean(text string) string {
	for _, secret := range wr.secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	text, _ = secrets.RedactUnmarked(paths.ShortenHome(text))
	return inert(text)
}

// about words an event. It returns false for one that nobody is told of.
func (wr writer) about(e journal.Event) (message, bool) {
	var payload struct {
		journal.Request
		Tool, Summary, Error string
	}
	if e.Decode(&payload) != nil || own.IsProbe(payload.Session) {
		return message{}, false
	}
	var decision policies.Decision
	if len(payload.Decided) > 0 {
		decision = payload.Decided[0].Decision
	}
	d := details{Event: e.Seq, Runtime: wr.clean(payload.Runtime), Session: wr.clean(payload.Session), Next: fmt.Sprint("uah log show ", e.Seq)}
	var m message
	switch e.Kind {
	case journal.KindRequest:
		d.Title, d.Request, d.Summary, d.Next = "an approval is waiting", payload.ID, wr.clean(payload.Text), "uah approve "+payload.ID
		if payload.Prompted {
			d.Next = "answer in the agent's own prompt"
		}
		m = wr.compose(approval, d, payload.Reasons)
	case journal.KindCall:
		d.Title, d.Summary = "a call was refused at level 4", wr.clean(payload.Tool+": "+payload.Summary)
		m = wr.compose(refusal, d, decision.Deny)
	case journal.KindUnverified:
		d.Title, d.Summary = "an agent stopped with unverified work", wr.clean(payload.Error)
		m = wr.compose(unverified, d, slices.Concat(decision.Deny, decision.Ask, decision.Warn))
	default:
		return message{}, false
	}
	m.id, m.Timestamp = fmt.Sprintf("msg_%.32s", e.Hash), cmp.Or(payload.Time, m.Timestamp)
	return m, true
}

func (wr writer) compose(topic string, d details, reasons []policies.Reason) message {
	d.Version, d.Title, d.Rules = 1, "uah: "+d.Title, []string{}
	d.Repository, d.Worktree, d.Host = wr.repository, inert(wr.worktree), wr.host
	lines := []string{d.Summary}
	for i, reason := range reasons {
		rule := wr.clean(reason.Rule)
		if !slices.Contains(d.Rules, rule) {
			d.Rules = append(d.Rules, rule)
		}
		if i < maxReasons {
			lines = append(lines, "rule "+rule+": "+wr.clean(reason.Message))
		}
	}
	where := "on " + inert(wr.host)
	if wr.worktree != "" {
		where = fmt.Sprintf("in %s (%s) %s", inert(wr.repository), d.Worktree, where)
	}
	lines = append(lines, strings.TrimSpace(d.Runtime+" "+where))
	if d.Next != "" {
		lines = append(lines, "next: "+d.Next)
	}
	d.Text = strings.TrimSpace(strings.Join(lines, "\n"))
	return message{Type: "uah." + topic, Timestamp: time.Now().UTC(), Data: d, topic: topic}
}

// counting adds how many others were held back.
func (m message) counting(held int) message {
	if m.Data.HeldBack = held; held > 0 {
		m.Data.Text += fmt.Sprintf("\nheld back: %d more of this kind, which uah log shows", held)
	}
	return m
}
