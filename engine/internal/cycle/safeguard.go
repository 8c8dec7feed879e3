package cycle

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/undo"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/gates"
)

// Safeguard checkpoints the uncommitted work before a call that could destroy it, unless that is kept already.
// A hook waits for it, so its step names no tree: that would mean hashing every untracked file, however large.
func (m *Machine) Safeguard(ctx context.Context, stamp journal.Stamp, before string) error {
	t := &turn{Machine: m, Move: Move{Action: journal.ActionCheckpoint, Worker: stamp.Worker}}
	if err := t.read(ctx); err != nil || !t.state.Live() {
		return err
	}
	commit, err := m.Repo.Head(ctx)
	if err != nil {
		return err
	}
	names, err := undo.Of(m.Repo).Uncommitted(ctx)
	if err != nil {
		return err
	}
	reports := cue.Globs(gates.Reports(t.rules.Profile))
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, cue.Dir+"/goal.") || reports.Match(name) })
	work, err := t.keep(ctx, journal.Work{Commit: commit}, names)
	kept := func(e entry) bool { return e.Work != nil && e.Work.Patch == work.Patch }
	if err != nil || work.Patch == "" || slices.ContainsFunc(t.state.steps, kept) {
		return err
	}
	step := t.inPlace(journal.ActionCheckpoint)
	step.Runtime, step.Session, step.Note, step.Work = stamp.Runtime, stamp.Session, "before "+before, work
	if err = t.commit(ctx, step, nil); errors.Is(err, errRaced) {
		return ErrMoved
	}
	return err
}
