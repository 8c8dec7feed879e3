// Package authoring helps those who write rules: it starts a rule, tries one on history, and learns from asks.
package authoring

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Change is a decision that a candidate would make otherwise, however often it was made.
type Change struct {
	Subject string `json:"subject"`
	// Summary is the call, or else the kind of event.
	Summary string   `json:"summary"`
	Was     string   `json:"was"`
	Now     string   `json:"now"`
	Rules   []string `json:"rules"`
	Count   int      `json:"count"`
	// Source and Seq are where it was first seen.
	Source string `json:"source"`
	Seq    int64  `json:"seq"`
}

// Backtest is what a candidate would have changed.
type Backtest struct {
	Version   int      `json:"version"`
	Decisions int      `json:"decisions"`
	Changed   int      `json:"changed"`
	Changes   []Change `json:"changes"`

	seen map[string]int
}

// Replay makes each recorded decision again under the candidate, and adds the differences, most frequent first.
func (b *Backtest) Replay(ctx context.Context, candidate *policies.Set, source string, events iter.Seq2[journal.Event, error]) error {
	b.Version, b.Changes, b.seen = 1, append([]Change{}, b.Changes...), map[string]int{}
	for i, change := range b.Changes {
		b.seen[change.key()] = i
	}
	for e, err := range events {
		var event struct {
			journal.Stamp
			Summary string
		}
		if err == nil && e.Payload != nil {
			err = e.Decode(&event)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", source, err)
		}
		for _, was := range event.Decided {
			now, err := candidate.Decide(ctx, was.Subject, was.Input)
			if err != nil {
				return fmt.Errorf("%s, event %d: %w", source, e.Seq, err)
			}
			b.compare(was.Decision, now.Decision, Change{Subject: was.Subject, Summary: cmp.Or(event.Summary, e.Kind), Source: source, Seq: e.Seq})
		}
	}
	slices.SortStableFunc(b.Changes, func(a, b Change) int { return b.Count - a.Count })
	return nil
}

func (b *Backtest) compare(was, now policies.Decision, change Change) {
	b.Decisions++
	var before []string
	change.Was, before = outcome(was)
	if change.Now, change.Rules = outcome(now); change.Was == change.Now {
		return
	}
	if len(change.Rules) == 0 {
		change.Rules = before // the rules that no longer object
	}
	i, ok := b.seen[change.key()]
	if !ok {
		i, b.seen[change.key()], b.Changes = len(b.Changes), len(b.Changes), append(b.Changes, change)
	}
	b.Changed++
	b.Changes[i].Count++
}

func (c Change) key() string {
	return fmt.Sprintf("%q %q %s %s %q", c.Subject, c.Summary, c.Was, c.Now, c.Rules)
}

// outcome counts a warning as an outcome, since a rule is often rolled out as one.
func outcome(d policies.Decision) (name string, rules []string) {
	name, reasons := d.Outcome.String(), slices.Concat(d.Deny, d.Ask)
	if len(reasons) == 0 && len(d.Warn) > 0 {
		name, reasons = "warn", d.Warn
	}
	for _, reason := range reasons {
		rules = append(rules, reason.Rule)
	}
	return name, slices.Compact(rules)
}
