package engine

import (
	"context"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// Caller is who reports an event, and how. Every field may be empty.
	Caller = session.Caller
	// Spend is what a runtime reports that a session has used.
	Spend = session.Spend
	// Attempt is how an agent tries to stop.
	Attempt = session.Attempt
	// SessionOverview is a session's line in a list.
	SessionOverview = session.Overview
	// SessionReport is all that a session did.
	SessionReport = session.Report
	// SessionCall is one call in a report.
	SessionCall = session.CallLine
)

// MaxPause is the longest that the checks can be lifted at a time.
const MaxPause = session.MaxPause

// ErrNotJournalled accompanies a pause that holds, but that the journal could not
// take. The first call that can write the journal records it.
var ErrNotJournalled = session.ErrNotJournalled

// Begin journals the start of a session, and returns the brief for its agent.
func (w *Worktree) Begin(ctx context.Context, from Caller) (string, error) {
	return w.rooms().sessions.Begin(ctx, from)
}

// End journals the end of a session and, in a cycle, writes the handoff.
func (w *Worktree) End(ctx context.Context, from Caller) error {
	return w.rooms().sessions.End(ctx, from)
}

// Stop decides whether an agent may end its turn. It runs no gate: it compares
// the journal's proofs with the tree. Whatever the rules say, it refuses once
// for each tree, and then lets go and records that the work is unverified.
func (w *Worktree) Stop(ctx context.Context, from Caller, attempt Attempt) (policies.Decision, error) {
	return w.rooms().sessions.Stop(ctx, from, attempt)
}

// Pause lets every call pass unjudged for a while. A length of 0 ends a pause.
// It needs neither sound rules nor room in the worktree, so it works when hooks block for either reason.
// It fails if it would pass a floor's limit. The caller must make sure that a person wants it.
func (w *Worktree) Pause(ctx context.Context, length time.Duration, by, reason string) (until time.Time, err error) {
	return w.rooms().sessions.Pause(ctx, length, by, reason)
}

// PausedUntil returns the end of the pause that is running, if one is.
func (w *Worktree) PausedUntil() (time.Time, bool) { return w.rooms().sessions.PausedUntil() }

// Sessions lists the sessions, the latest first.
func (w *Worktree) Sessions(ctx context.Context) ([]SessionOverview, error) {
	return w.rooms().sessions.History(ctx)
}

// Session describes the session whose id starts with the prefix or, with none, the latest.
func (w *Worktree) Session(ctx context.Context, prefix string) (SessionReport, error) {
	return w.rooms().sessions.Report(ctx, prefix)
}

// Reaches reports whether this worktree's rules follow its sessions into another checkout of the repository.
func (o ownWorktree) Reaches(ctx context.Context, other tree.Repo) bool {
	return o.w.rooms().cycle.Reaches(ctx, other)
}
