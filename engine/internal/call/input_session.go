package call

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/watched"
	"github.com/universal-agent-harness/uah/policies"
)

// sessionInput is input.session: what the session had done before this call.
type sessionInput struct {
	cycle.SessionFacts
	Calls     int64    `json:"calls"`
	Refused   int64    `json:"refused"`
	Subagents int64    `json:"subagents"`
	Depth     int64    `json:"depth"`
	Seconds   int64    `json:"seconds"`
	Tokens    int64    `json:"tokens,omitempty"`
	Files     int64    `json:"files"`
	Written   []string `json:"written"`
	Untrusted []string `json:"untrusted"`
	Hosts     []string `json:"hosts"`

	Limits     *cue.SessionLimits   `json:"limits,omitempty"`
	Halt       *watched.Halt        `json:"halt,omitempty"`
	TurnedDown []session.TurnedDown `json:"turned_down,omitempty"`
}

// setSession puts a session's summary into the input. A call that names no session, outside a cycle, has none.
func (j *judgement) setSession(summary session.Summary) {
	for _, request := range j.overtaken {
		summary.Told(request)
	}
	j.session = summary
	if summary.ID == "" && j.inCycle.Session == nil {
		return
	}
	in := &sessionInput{
		SessionFacts: cycle.SessionFacts{ActsAs: []string{}},
		Calls:        summary.Calls,
		Refused:      summary.Refused,
		Subagents:    summary.Subagents,
		Depth:        summary.Depth(j.from.Agent),
		Seconds:      int64(j.event.Time.Sub(summary.Began).Seconds()),
		Tokens:       summary.Spend.Tokens,
		Files:        summary.Files,
		Written:      append([]string{}, summary.Written...),
		Untrusted:    append([]string{}, summary.Untrusted...),
		Hosts:        append([]string{}, summary.Hosts...),
		Halt:         summary.Halt,
		TurnedDown:   summary.TurnedDown,
	}
	if j.inCycle.Session != nil {
		in.SessionFacts = *j.inCycle.Session
	}
	if limits := j.rules.Profile.Session.Limits; limits != (cue.SessionLimits{}) {
		in.Limits = &limits
	}
	j.input.Session = in
}

// noteStart records the worktree before a session's first change, if no hook reported the session's start.
func (d *Decider) noteStart(ctx context.Context, j *judgement) {
	if _, _, changes := j.intent(); changes && j.session.ID != "" && j.session.Start == nil && j.session.Changing == 0 {
		d.Sessions.NoteStart(ctx, j.from)
	}
	d.noteWorktrees(ctx, j)
}

// recount reads the session again, now that nobody else can change it. Subagents call side
// by side, so where the profile sets limits and the counts have moved, it decides again.
func (j *judgement) recount(ctx context.Context, tx *journal.Tx) error {
	if j.session.ID == "" {
		return nil
	}
	was := j.session
	current, err := session.Read(ctx, tx.Reader, j.from, j.event.Time)
	if err != nil {
		return err
	}
	j.session = current
	if (current.Halt == nil) != (was.Halt == nil) {
		return cycle.ErrMoved // a person halted the session, or lifted that, while the call was judged
	}
	if j.input.Session.Limits == nil || current.Calls == was.Calls && current.Subagents == was.Subagents {
		return nil
	}
	first := j.event
	j.setSession(current)
	if err := j.decide(ctx); err != nil {
		return err
	}
	if j.event.Outcome != policies.Deny && j.event.Outcome != first.Outcome {
		return cycle.ErrMoved // an ask must be prepared outside the transaction
	}
	return nil
}

// decideInSessionOf decides the call against the session as its first report found it.
// That report has been counted since, and a call must not be held against itself.
func (j *judgement) decideInSessionOf(ctx context.Context, first policies.Record) (policies.Record, error) {
	var then struct{ Session *sessionInput }
	if err := json.Unmarshal(first.Input, &then); err != nil || then.Session == nil || j.input.Session == nil {
		return j.event.Decided[0], err
	}
	then.Session.SessionFacts, then.Session.Limits = j.input.Session.SessionFacts, j.input.Session.Limits
	then.Session.Halt = j.input.Session.Halt
	input := *j.input
	input.Session = then.Session
	return j.rules.Policies.Decide(ctx, "tool", &input)
}

// countInSession adds the decided call to its session's summary.
func (j *judgement) countInSession(ctx context.Context, tx *journal.Tx) error {
	_, _, changes := j.intent()
	found := j.input.Effects
	if err := j.countInWorktrees(ctx, tx); err != nil {
		return err
	}
	j.noteTold()
	return j.session.Add(ctx, tx, j.from, session.Call{
		Outcome:   j.event.Outcome,
		Approved:  j.event.Approval != "",
		Changing:  changes,
		Delegates: j.call.Delegates,
		Writes:    slices.DeleteFunc(slices.Clone(found.Writes), places.IsAbs),
		Creates:   j.createsInOrigin(),
		Hosts:     usedHosts(found),
		Untrusted: found.Outside.Sources,
	})
}
