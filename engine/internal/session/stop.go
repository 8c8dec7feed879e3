package session

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// lookBack bounds the search among the newest stops and proofs.
const lookBack = 50

// Attempt is how an agent tries to stop.
type Attempt struct {
	// Refusable is false when the runtime cannot send the agent back.
	Refusable bool
	// Again is true when the last attempt of this turn was refused.
	Again bool
}

// Stop decides whether an agent may end its turn. It runs no gate: it compares the journal's proofs with the tree.
// An objection that the policies do not let it pass on is recorded as unverified work, and so is a stop that could not be checked.
func (s *Sessions) Stop(ctx context.Context, from Caller, attempt Attempt) (policies.Decision, error) {
	if _, paused := s.PausedUntil(); paused || s.isHalted(ctx, from) {
		attempt.Refusable = false
	}
	decision, err := s.decideStop(ctx, from, attempt)
	if err == nil {
		return decision, nil
	}
	// A damaged journal is left exactly as it is.
	if !errors.Is(err, cycle.ErrDamaged) && !errors.Is(err, journal.ErrUnavailable) {
		event := journal.Stop{Hook: Stamp(from), Outcome: policies.Allow, Error: s.Home.OneLine(err.Error(), "")}
		kind := journal.KindUnverified
		if attempt.Refusable && !attempt.Again {
			kind, event.Outcome = journal.KindStop, policies.Deny // a failure holds the agent once
		}
		_ = s.RecordOnce(ctx, from, kind, "unchecked", event) // the first error says more
	}
	return policies.Decision{}, err
}

func (s *Sessions) decideStop(ctx context.Context, from Caller, attempt Attempt) (policies.Decision, error) {
	allow := policies.Decision{Outcome: policies.Allow}
	for _, store := range s.Stores() {
		_ = store.Settle(ctx, undo.Session{Runtime: from.Runtime, ID: from.Session}) // without it, more counts as the session's
	}
	inForce, err := s.Cycle.RulesInForce(ctx)
	if err != nil {
		return policies.Decision{}, err
	}
	summary, err := s.Of(ctx, from, time.Now().UTC())
	if err == nil && from.Spend != (Spend{}) {
		err = s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
			return update(ctx, tx, from, func(*Summary) error { return nil })
		})
	}
	if err != nil {
		return policies.Decision{}, err
	}
	onlyRead := summary.Calls+summary.Refused > 0 && summary.Changing == 0
	if profile := inForce.Profile; inForce.Goal == nil && (onlyRead || !profile.Switched(profile.Session.CheckStop)) {
		return allow, nil
	}
	all, err := s.stopFacts(ctx, from, attempt, summary, inForce)
	if err != nil {
		return policies.Decision{}, err
	}
	if len(all) == 0 {
		return allow, nil
	}
	return s.judgeWorktrees(ctx, from, inForce.Policies, all)
}

// judgeWorktrees records a stop for each worktree, and sends the agent back if any of them does.
func (s *Sessions) judgeWorktrees(ctx context.Context, from Caller, set *policies.Set, all []stopFacts) (policies.Decision, error) {
	type judged struct {
		journal.Stop
		root string
	}
	var stops []judged
	for _, facts := range all {
		event, err := judgeStop(ctx, from, set, facts)
		if err != nil {
			return policies.Decision{}, err
		}
		stops = append(stops, judged{event, facts.root})
	}
	// The next attempt counts on from the last event, so a refusal goes last.
	slices.SortStableFunc(stops, func(a, b judged) int { return a.InARow - b.InARow })
	whole := policies.Decision{Outcome: policies.Allow, Detail: stops[0].Decided[0].Decision.Detail}
	for _, stop := range stops {
		if err := s.recordStop(ctx, from, set, &stop.Stop); err != nil {
			return policies.Decision{}, err
		}
		if stop.Outcome != policies.Allow {
			whole.Outcome = stop.Outcome
		}
		decision := stop.Decided[0].Decision
		whole.Deny = append(whole.Deny, inWorktree(stop.root, decision.Deny)...)
		whole.Ask = append(whole.Ask, inWorktree(stop.root, decision.Ask)...)
		whole.Warn = append(whole.Warn, inWorktree(stop.root, decision.Warn)...)
	}
	return whole, nil
}

func judgeStop(ctx context.Context, from Caller, set *policies.Set, facts stopFacts) (journal.Stop, error) {
	event := journal.Stop{Hook: Stamp(from), Goal: facts.Goal, Tree: facts.Tree, Outcome: policies.Allow}
	record, err := set.Decide(ctx, "stop", facts)
	if event.Decided = []policies.Record{record}; err != nil || record.Decision.Outcome == policies.Allow {
		return event, err
	}
	sendBack, err := maySendBack(ctx, record, facts)
	if sendBack {
		event.Outcome, event.InARow = policies.Deny, facts.Attempt.Refusals+1
	}
	return event, err
}

// inWorktree tells the agent where each reason applies, unless the root is empty.
func inWorktree(root string, reasons []policies.Reason) []policies.Reason {
	if root == "" {
		return reasons
	}
	quoted, _ := syntax.Quote(root, syntax.LangBash) // only a NUL cannot be quoted, and no path holds one
	reasons = slices.Clone(reasons)
	for i, reason := range reasons {
		if reasons[i].Message = "In the worktree " + root + ": " + reason.Message; strings.HasPrefix(reason.Next, "uah ") {
			reasons[i].Next = "cd " + quoted + " && " + reason.Next
		}
	}
	return reasons
}

// maySendBack reads the built-in rules' answer, which no team's rule can change, so none can make an agent loop.
func maySendBack(ctx context.Context, record policies.Record, facts stopFacts) (bool, error) {
	if record.Decision.Detail == nil {
		// A cycle that release 1 started has frozen rules that do not say. This program's answer for them.
		var err error
		if record, err = policies.New().Decide(ctx, "stop", facts); err != nil {
			return false, err
		}
	}
	var detail struct {
		MaySendBack bool `json:"may_send_back"`
	}
	err := json.Unmarshal(record.Decision.Detail, &detail)
	return detail.MaySendBack, err
}

// recordStop appends the event, unless another hook has reported this very stop. The event then takes that one's outcome.
func (s *Sessions) recordStop(ctx context.Context, from Caller, set *policies.Set, event *journal.Stop) error {
	decision, kind := event.Decided[0].Decision, journal.KindStop
	if event.Outcome == policies.Allow && (decision.Outcome != policies.Allow || len(decision.Warn) > 0) {
		kind = journal.KindUnverified
	}
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		first, found, err := Earlier(ctx, tx, from, event.Tree, journal.KindStop, journal.KindUnverified)
		if err != nil {
			return err
		}
		if found && decision.Outcome != policies.Allow {
			var was journal.Stop
			err := first.Decode(&was)
			event.Outcome = was.Outcome
			return err
		}
		if err := tx.KeepRules(ctx, set.Digest(), set.Bytes()); err != nil {
			return err
		}
		_, err = tx.Append(ctx, kind, event.Tree, event)
		return err
	})
}
