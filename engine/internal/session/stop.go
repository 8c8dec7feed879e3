package session

import (
	"context"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

const (
	// maxRefusals ends a turn in which the agent changes the tree each time, but never proves it.
	maxRefusals = 5
	// lookBack bounds the search among the newest stops and proofs.
	lookBack = 50
)

// Attempt is how an agent tries to stop.
type Attempt struct {
	// Refusable is false when the runtime cannot send the agent back.
	Refusable bool
	// Again is true when the last attempt of this turn was refused.
	Again bool
}

// Stop decides whether an agent may end its turn. It runs no gate: it compares
// the journal's proofs with the tree. Whatever the rules say, it refuses once
// for each tree, and then lets go and records that the work is unverified.
func (s *Sessions) Stop(ctx context.Context, from Caller, attempt Attempt) (policies.Decision, error) {
	allow := policies.Decision{Outcome: policies.Allow}
	rules, err := s.Cycle.RulesInForce(ctx)
	if err != nil {
		return policies.Decision{}, err
	}
	if rules.Goal == nil {
		return allow, nil
	}
	facts, err := s.stopFacts(ctx, from, rules)
	if err != nil {
		return policies.Decision{}, err
	}
	if facts.Changed == 0 {
		return allow, nil
	}
	record, err := rules.Policies.Decide(ctx, "stop", facts)
	if err != nil {
		return policies.Decision{}, err
	}
	if _, paused := s.PausedUntil(); paused {
		attempt.Refusable = false
	}
	event := journal.Stop{Hook: Stamp(from), Goal: rules.Goal.ID, Tree: facts.Tree}
	event.Decided = []policies.Record{record}
	err = s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		first, found, err := Earlier(ctx, tx.Reader, from, event.Tree, journal.KindStop, journal.KindUnverified)
		if err != nil {
			return err
		}
		if found && record.Decision.Outcome != policies.Allow {
			var was journal.Stop
			err := first.Decode(&was)
			event.Outcome = was.Outcome
			return err
		}
		kind, err := settleStop(ctx, tx.Reader, &event, attempt)
		if err == nil {
			err = tx.KeepRules(ctx, rules.Policies.Digest(), rules.Policies.Bytes())
		}
		if err == nil {
			_, err = tx.Append(ctx, kind, event.Tree, event)
		}
		return err
	})
	if err != nil {
		return policies.Decision{}, err
	}
	record.Decision.Outcome = event.Outcome
	return record.Decision, nil
}

// settleStop sets the outcome that the agent gets, and returns the kind of its event.
func settleStop(ctx context.Context, r journal.Reader, event *journal.Stop, attempt Attempt) (string, error) {
	decision := event.Decided[0].Decision
	event.Outcome = policies.Allow
	if decision.Outcome == policies.Allow && len(decision.Warn) == 0 {
		return journal.KindStop, nil
	}
	if decision.Outcome == policies.Allow || !attempt.Refusable {
		return journal.KindUnverified, nil
	}
	_, refused, err := newestStop(ctx, r, event.Tree, func(s journal.Stop) bool { return s.Goal == event.Goal && s.Outcome == policies.Deny })
	if err != nil || refused {
		return journal.KindUnverified, err
	}
	var last journal.Stop
	if attempt.Again {
		last, _, err = newestStop(ctx, r, "", func(s journal.Stop) bool { return s.Session == event.Session })
	}
	if err != nil || last.InARow >= maxRefusals {
		return journal.KindUnverified, err
	}
	event.Outcome, event.InARow = policies.Deny, last.InARow+1
	return journal.KindStop, nil
}

func newestStop(ctx context.Context, r journal.Reader, tree string, wanted func(journal.Stop) bool) (journal.Stop, bool, error) {
	for e, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindStop}, Key: tree, Newest: true, Limit: lookBack}) {
		var stop journal.Stop
		if err == nil {
			err = e.Decode(&stop)
		}
		if err != nil || wanted(stop) {
			return stop, err == nil, err
		}
	}
	return journal.Stop{}, false, nil
}
