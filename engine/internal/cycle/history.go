package cycle

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// ErrDamaged is wrapped by every error that says the history cannot be trusted.
var ErrDamaged = errors.New("the history cannot be trusted until a person runs uah log recover")

func damaged(cause error) error {
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

var (
	cycleKind = []string{journal.KindCycle}
	noCycle   = &State{Name: None}
)

// State returns the worktree's latest cycle. It creates no file.
func (m *Machine) State(ctx context.Context) (*State, error) {
	if !m.home.HasJournal() {
		m.state.Store(noCycle)
		return noCycle, m.readAnchor().holds(noCycle)
	}
	j, err := m.home.Journal(ctx)
	if err != nil {
		return nil, orDamaged(err)
	}
	state, err := m.StateIn(ctx, j.Reader)
	return state, orDamaged(err)
}

// orDamaged tells a file that is no longer a sound database from one that merely cannot be reached.
func orDamaged(err error) error {
	var code int
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		code = e.Code() & 0xff
	}
	_, broken := errors.AsType[journal.Damage](err)
	// A plain error from a fixed query means that a table or a column is gone.
	if !errors.Is(err, ErrDamaged) && (broken || code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || code == sqlite3.SQLITE_ERROR) {
		return damaged(err)
	}
	return err
}

// StateIn is [Machine.State] as a transaction sees it, before that has appended a step.
// While no step is taken, it costs one look in an index and one at the anchor.
func (m *Machine) StateIn(ctx context.Context, r journal.Reader) (*State, error) {
	// The anchor is written after the journal, so it is read before.
	noted := m.readAnchor()
	newest, _, err := r.Last(ctx, journal.Filter{Kinds: cycleKind})
	if err != nil {
		return nil, err
	}
	state := m.state.Load()
	if state == nil || state.last().Hash != newest.Hash {
		if state, err = readCycle(ctx, r, func(journal.Origin) bool { return true }); err != nil {
			return nil, err
		}
		m.state.Store(state)
	}
	return state, noted.holds(state)
}

// readCycle folds the newest cycle whose origin is wanted. Each step names the one
// before it, so this finds any change to the cycle's steps without reading its calls.
func readCycle(ctx context.Context, r journal.Reader, wanted func(journal.Origin) bool) (*State, error) {
	var steps []entry
	for event, err := range r.Events(ctx, journal.Filter{Kinds: cycleKind, Newest: true}) {
		if err != nil {
			return nil, err
		}
		e, err := readEntry(event)
		if err != nil {
			return nil, damaged(err)
		}
		if len(steps) > 0 && steps[len(steps)-1].Follows != e.Hash {
			break
		}
		if steps = append(steps, e); e.Follows != "" {
			continue
		}
		if e.Origin != nil && wanted(*e.Origin) {
			slices.Reverse(steps)
			return fold(steps), nil
		}
		steps = nil
	}
	if len(steps) > 0 {
		return nil, damaged(journal.Damage{Seq: steps[len(steps)-1].Seq, Reason: "the cycle's step before it is missing or out of order"})
	}
	return noCycle, nil
}

func readEntry(event journal.Event) (entry, error) {
	e := entry{Head: journal.Head{Seq: event.Seq - 1, Hash: event.Previous}}
	if err := e.Follow(event); err != nil {
		return e, err
	}
	err := event.Decode(&e.Step)
	e.Decided = nil
	return e, err
}

// verify checks every event of the journal, and then the cycle against its anchor.
func (m *Machine) verify(ctx context.Context) error {
	if m.home.HasJournal() {
		j, err := m.home.Journal(ctx)
		if err == nil {
			_, err = j.Verify(ctx)
		}
		if err != nil {
			return orDamaged(err)
		}
	}
	m.state.Store(nil)
	_, err := m.State(ctx)
	return err
}

// lastBeat is the holder's last sign of life: a step, or a heartbeat since.
func (s *State) lastBeat(ctx context.Context, r journal.Reader) (time.Time, error) {
	event, found, err := r.Last(ctx, journal.Filter{Kinds: []string{journal.KindHeartbeat}, After: s.beatSeq})
	if err != nil || !found {
		return s.beat, err
	}
	var beat journal.Stamp
	err = event.Decode(&beat)
	return beat.Time, err
}
