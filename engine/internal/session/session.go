// Package session knows who is calling and what each session has done. It briefs a session, pauses the checks, and judges a stop.
package session

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Sessions are the agents' conversations in one worktree.
type Sessions struct {
	Home  *home.Home
	Cycle *cycle.Machine
}

// Begin journals the start of a session, and returns the brief for its agent.
func (s *Sessions) Begin(ctx context.Context, from Caller) (string, error) {
	start, err := s.sessionStart(ctx, from)
	if err != nil {
		return "", err
	}
	if err := s.RecordOnce(ctx, from, journal.KindSessionStart, from.Session, start); err != nil {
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
	if err := s.RecordOnce(ctx, from, journal.KindSessionEnd, from.Session, journal.Session{Hook: Stamp(from)}); err != nil {
		return err
	}
	return s.Cycle.WriteHandoff(ctx)
}
