package cycle

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/proof"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
	"github.com/universal-agent-harness/uah/policies"
)

// Machine runs one worktree's cycles. It is safe for concurrent use, also across processes.
type Machine struct {
	Repo tree.Repo

	home   *home.Home
	loader *rules.Loader
	// runCheck runs gates and records the result, and readClock gives the time. Tests replace both.
	runCheck  func(context.Context, *rules.Rules, gates.Options, journal.Stamp) (*gates.Result, int64, error)
	readClock func() time.Time

	state, anchored atomic.Pointer[State]
}

// New returns the machine of a worktree. It reads nothing yet.
func New(h *home.Home, loader *rules.Loader) *Machine {
	checker := proof.Checker{Home: h, Rules: loader}
	return &Machine{Repo: h.Repo, home: h, loader: loader, runCheck: checker.Measure, readClock: time.Now}
}

// Outcome is what came of a [Move].
type Outcome struct {
	// Decision says whether the step was taken. The zero value refuses.
	Decision policies.Decision `json:"decision"`
	// Setbacks say why a step that was taken led backwards: to correction, to review or to failure.
	Setbacks []policies.Reason `json:"setbacks,omitempty"`
	// Event is the step's place in the journal.
	Event int64 `json:"event,omitempty"`
	// From is the state before the move.
	From string `json:"from"`
	// Check is the run of the gates that the move caused, if any.
	Check *gates.Result `json:"check,omitempty"`
	// Diff is what an amendment changes, and Request the approval that it needs or used.
	Diff    string `json:"diff,omitempty"`
	Request string `json:"request,omitempty"`
	// Files are those that were restored or reverted.
	Files []string `json:"files,omitempty"`
	// Proposed holds the id and title of each memory entry that capitalising proposed.
	Proposed []string `json:"proposed,omitempty"`
}

// Taken reports whether the step was allowed, and is in the journal.
func (o Outcome) Taken() bool { return o.Decision.Outcome == policies.Allow }

// maxAttempts bounds how often a move starts again because another process took a step first.
const maxAttempts = 100

var errRaced = errors.New("other commands keep changing the cycle: try again")

// Move takes one step, if the policies allow it. A refusal is an outcome, not an error.
// With an error, the outcome still says whether the step itself was taken.
func (m *Machine) Move(ctx context.Context, move Move) (Outcome, error) {
	policies.Warm(subject) // Opening the journal and asking git take about as long.
	t := &turn{Machine: m, Move: move}
	defer func() { t.survey.close() }()
	if err := t.Move.clean(); err != nil {
		return Outcome{}, err
	}
	if move.Action == journal.ActionResume || move.Action == journal.ActionClose {
		if err := m.verify(ctx); err != nil {
			return Outcome{}, err
		}
	}
	err := errRaced
	for attempt := 0; errors.Is(err, errRaced) && attempt < maxAttempts; attempt++ {
		err = t.attempt(ctx)
	}
	if err != nil {
		t.outcome.Decision = policies.Decision{}
		return t.outcome, err
	}
	if t.outcome.Taken() {
		if err = t.follow(ctx); err != nil {
			err = fmt.Errorf("the cycle is in the state %s, but: %w", t.state.Name, err)
		}
	}
	return t.outcome, err
}

func (m *Machine) clock() time.Time { return m.readClock().UTC() }
