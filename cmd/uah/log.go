package main

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

func init() {
	register("log", forDevelopers, "Show and verify the journal of calls and decisions.", &logCmd{})
}

type logCmd struct {
	List    logListCmd    `cmd:"" default:"withargs" help:"List events, oldest first. This is the default."`
	Show    logShowCmd    `cmd:"" help:"Show one event, with its reasons and what Rego saw."`
	Verify  logVerifyCmd  `cmd:"" help:"Check the hash chain, and the rules that are stored with it."`
	Prune   logPruneCmd   `cmd:"" help:"Archive old calls and proofs, and keep the chain. It only says what it would do, without --apply."`
	Recover logRecoverCmd `cmd:"" help:"Acknowledge a damaged or lost journal, so that work can go on."`
}

// screenful is how many events a terminal gets unless it asks for more.
const screenful = 40

type logListCmd struct {
	Kind    []string `placeholder:"KIND" help:"Only these kinds, such as call, stop or proof."`
	Outcome []string `enum:"allow,ask,deny" aliases:"decision" placeholder:"OUTCOME" help:"Only these outcomes: allow, ask or deny."`
	Rule    string   `placeholder:"ID" help:"Only events where this rule fired."`
	Runtime string   `placeholder:"NAME" help:"Only this agent's events."`
	Session string   `placeholder:"ID" help:"Only the session whose id starts like this."`
	Worker  string   `placeholder:"NAME" help:"Only this worker's events."`
	Since   string   `placeholder:"WHEN" help:"Only since then: 90m, 2d, 2026-01-31, or an RFC 3339 time."`
	Grep    string   `placeholder:"TEXT" help:"Only events that hold this text."`
	Limit   *int     `short:"n" placeholder:"N" help:"Only the last N, or with 0 all. The default is 40 on a terminal, else all."`
	Follow  bool     `short:"f" help:"Go on printing new events. JSON is then one event a line."`
	formatFlag
}

func (logListCmd) Help() string {
	return `Examples:

  uah log
  uah log --outcome deny,ask --since 1h
  uah log --follow`
}

func (c logListCmd) Run(in *invocation) error {
	w, err := in.worktree()
	if err != nil {
		return err
	}
	search := journal.Search{
		Kinds: c.Kind, Outcomes: c.Outcome, Rule: c.Rule, Runtime: c.Runtime, Session: c.Session, Worker: c.Worker, Text: c.Grep,
	}
	if search.Since, err = moment("--since", c.Since); err != nil {
		return err
	}
	if c.Limit != nil {
		search.Last = *c.Limit
	} else if in.out.Terminal && !c.json() {
		search.Last = screenful
	}
	log := in.out.Log(c.json(), c.Follow)
	// A call that ran is the usual case, so the text has no line for it.
	search.SkipRoutine = !c.json() && len(c.Kind) == 0
	if c.Follow {
		return w.Follow(in.ctx, search, log.Add)
	}
	if w.HasJournal() {
		j, err := w.Journal(in.ctx)
		if err != nil {
			return err
		}
		if _, err := j.Search(in.ctx, search, 0, log.Add); err != nil {
			return err
		}
	}
	if log.Close() == 0 && !c.json() {
		in.err.Printf("No events.\n")
	}
	return nil
}

// moment reads a flag's time, or how long ago it was.
func moment(flag, text string) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	if days, err := strconv.Atoi(text[:len(text)-1]); err == nil && text[len(text)-1] == 'd' {
		return time.Now().AddDate(0, 0, -max(days, -days)), nil
	}
	if ago, err := time.ParseDuration(text); err == nil {
		return time.Now().Add(-ago.Abs()), nil
	}
	for _, layout := range []string{time.RFC3339, time.DateTime, time.DateOnly} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, fmt.Errorf("%s %q is not a time such as 90m, 2d or 2026-01-31", flag, text)
}

func (in *invocation) existingJournal() (*journal.Journal, error) {
	w, err := in.worktree()
	if err != nil {
		return nil, err
	}
	if !w.HasJournal() {
		return nil, errors.New("this worktree has no journal: nothing was recorded, or " + paths.State + "/ was removed")
	}
	return w.Journal(in.ctx)
}

type logShowCmd struct {
	Event string `arg:"" help:"An event's number, or a call's request id."`
	formatFlag
}

func (logShowCmd) Help() string { return "Example:\n\n  uah log show 1" }

func (c logShowCmd) Run(in *invocation) error {
	j, err := in.existingJournal()
	if err != nil {
		return err
	}
	e, found, err := j.Find(in.ctx, c.Event)
	switch {
	case err != nil:
		return err
	case !found:
		return fmt.Errorf("the journal has no event or request %q\nnext: uah log", c.Event)
	case e.Payload == nil:
		return fmt.Errorf("event %d was pruned: it is in %s/%s/\nnext: uah log --kind prune", e.Seq, paths.State, paths.Archive)
	}
	return c.print(in, term.LogEvent{Event: e})
}

type logVerifyCmd struct{ formatFlag }

func (c logVerifyCmd) Run(in *invocation) error {
	head, err := verifyJournal(in)
	damage, damaged := errors.AsType[journal.Damage](err)
	if err != nil && !damaged {
		return asRefusal(err)
	}
	view := term.JournalCheck{Valid: !damaged, Events: head.Seq, Head: head.Hash}
	if damaged {
		view.Damage = new(term.JournalDamage(damage))
	} else if view.Losses, err = journalLosses(in); err != nil {
		return err
	}
	if err := c.print(in, view); err != nil {
		return err
	}
	if damaged {
		return term.Refusal{What: damage.Error(), Next: "keep a copy of " + paths.State + "/, then: uah log recover"}
	}
	return nil
}

// journalLosses lists the events which say that earlier ones are gone. The chain that is left is sound without them.
func journalLosses(in *invocation) (losses []term.JournalDamage, err error) {
	j, err := in.existingJournal()
	if err != nil {
		return nil, err
	}
	for event, err := range j.Events(in.ctx, journal.Filter{Kinds: []string{journal.KindLost}}) {
		var note journal.Note
		if err = errors.Join(err, event.Decode(&note)); err != nil {
			return nil, err
		}
		losses = append(losses, term.JournalDamage{Seq: event.Seq, Reason: note.Summary})
	}
	return losses, nil
}

// verifyJournal checks the chain and then the cycle, whose loss is damage even where no journal is left.
func verifyJournal(in *invocation) (head journal.Head, err error) {
	w, err := in.worktree()
	if err != nil {
		return head, err
	}
	lost := w.VerifyCycle(in.ctx)
	j, err := in.existingJournal()
	if err != nil {
		return head, cmp.Or(lost, err)
	}
	if head, err = j.Verify(in.ctx); err != nil {
		return head, err
	}
	absent, err := j.VerifyArchives(in.ctx)
	for _, file := range absent {
		in.err.Printf("uah: %s/%s is not here, so only the links of its events were checked.\n", paths.State, file)
	}
	return head, cmp.Or(err, lost)
}
