// Package session knows who is calling and what each session has done. It briefs a session, pauses the checks, and judges a stop.
package session

import (
	"context"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Sessions are the agents' conversations in one worktree.
type Sessions struct {
	Home  *home.Home
	Rules *rules.Loader
	Cycle *cycle.Machine
}

// Begin journals the start of a session, and returns the brief for its agent.
// It notes what the agent finds, so that the stop does not tell it to undo a person's work.
func (s *Sessions) Begin(ctx context.Context, from Caller) (string, error) {
	// A damaged journal is left exactly as it is.
	if _, err := s.Cycle.State(ctx); err != nil {
		return "", err
	}
	var goal *cue.Goal
	if inForce, err := s.Cycle.RulesInForce(ctx); err == nil {
		goal = inForce.Goal // the brief reports rules that are broken
	}
	start, unseen := s.look(ctx, s.Home.Repo)
	if unseen != nil && goal != nil {
		return "", unseen
	}
	event := journal.Session{Hook: Stamp(from), Commit: start.Commit, Strays: start.strays(goal)}
	_, begun, err := s.startEvent(ctx, from.Session)
	if err != nil {
		return "", err
	}
	isFirst := unseen == nil && !begun // a start that could not be seen is lost, and the stop says so
	err = s.recordOnceAnd(ctx, from, journal.KindSessionStart, from.Session, event, func(tx *journal.Tx, summary *Summary) error {
		if !isFirst {
			return nil
		}
		return start.keep(ctx, tx, summary)
	})
	if err != nil {
		return "", err
	}
	brief, err := s.brief(ctx)
	if err != nil {
		return "", err
	}
	return brief + s.injection(ctx, from), nil
}

// End journals the end of a session and, in a cycle, writes the handoff.
func (s *Sessions) End(ctx context.Context, from Caller) error {
	for _, store := range s.Stores() {
		_ = store.End(ctx, undo.Session{Runtime: from.Runtime, ID: from.Session}) // "uah undo" settles what is left open
	}
	err := s.recordOnceAnd(ctx, from, journal.KindSessionEnd, from.Session, journal.Session{Hook: Stamp(from)}, func(_ *journal.Tx, summary *Summary) error {
		summary.Ended = true
		return nil
	})
	if err != nil {
		return err
	}
	return s.Cycle.WriteHandoff(ctx)
}

// recordOnceAnd is [Sessions.RecordOnce] for an event that also changes the session's summary.
func (s *Sessions) recordOnceAnd(ctx context.Context, from Caller, kind, key string, payload any, change func(*journal.Tx, *Summary) error) error {
	return s.Home.Update(ctx, journal.Crash, func(tx *journal.Tx) error {
		if _, found, err := Earlier(ctx, tx, from, key, kind); err != nil || found {
			return err
		}
		if err := update(ctx, tx, from, func(summary *Summary) error { return change(tx, summary) }); err != nil {
			return err
		}
		_, err := tx.Append(ctx, kind, key, payload)
		return err
	})
}
