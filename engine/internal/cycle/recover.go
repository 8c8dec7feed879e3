package cycle

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Recovery says what [Machine.Recover] found and did.
type Recovery struct {
	Version int `json:"version"`
	// Damage is empty when there was nothing to recover from.
	Damage string `json:"damage"`
	// Kept is the folder that now holds the damaged journal, if a new one had to be begun.
	Kept string `json:"kept,omitempty"`
	// Cycle and State are the cycle that was affected, and where it stands now.
	Cycle string `json:"cycle,omitempty"`
	State string `json:"state,omitempty"`
}

// Recover acknowledges a damaged history, and rebuilds nothing. A cycle whose journal was
// only cut short is paused at its last surviving step. Otherwise the journal is set aside
// and the cycle fails. Either way its spent corrections and its producers still count.
func (m *Machine) Recover(ctx context.Context, worker, reason string) (Recovery, error) {
	recovery := Recovery{Version: formatVersion}
	damage := m.findDamage(ctx)
	if damage == nil || !errors.Is(damage, ErrDamaged) {
		return recovery, damage
	}
	recovery.Damage = strings.TrimPrefix(damage.Error(), ErrDamaged.Error()+": ")
	noted, left := m.readAnchor(), m.survivor(ctx)
	if left == nil {
		left = noCycle
		if err := m.setAside(&recovery); err != nil {
			return recovery, fmt.Errorf("set the damaged journal aside: %w", err)
		}
	}
	step := recoveryStep(noted, left)
	step.Time, step.Worker, step.Identity = m.clock(), home.Redact(worker), declared
	step.Note = home.RedactTyped(strings.TrimSpace(recovery.Damage + ". " + reason))
	recovery.Cycle, recovery.State = step.Cycle, step.To
	return recovery, m.appendRecovery(ctx, step)
}

func (m *Machine) findDamage(ctx context.Context) error {
	if err := m.verify(ctx); err != nil {
		return err
	}
	s, err := m.State(ctx)
	if err != nil || !s.Live() {
		return err
	}
	j, err := m.home.Journal(ctx)
	if err != nil {
		return err
	}
	return m.checkRules(ctx, j.Reader, s)
}

func (m *Machine) checkRules(ctx context.Context, r journal.Reader, s *State) error {
	for _, digest := range []string{s.Frozen.Goal, s.Frozen.Profile, s.Frozen.Policies, s.Frozen.Files} {
		if _, err := r.Rules(ctx, digest); err != nil {
			return damaged(err)
		}
	}
	return nil
}

// survivor returns the latest cycle of a journal that is sound as far as it goes, or else nil.
func (m *Machine) survivor(ctx context.Context) *State {
	j, err := m.home.Journal(ctx)
	if err != nil {
		return nil
	}
	if _, err := j.Verify(ctx); err != nil {
		return nil
	}
	s, err := readCycle(ctx, j.Reader, func(journal.Origin) bool { return true })
	if err != nil || s.Live() && m.checkRules(ctx, j.Reader, s) != nil {
		return nil
	}
	return s
}

func (m *Machine) setAside(recovery *Recovery) error {
	recovery.Kept = m.home.Path(paths.Archive, "damaged-"+m.clock().Format("20060102T150405.000Z"))
	_ = m.home.Close() // nothing more is wanted from it
	if err := os.MkdirAll(recovery.Kept, 0o700); err != nil {
		return err
	}
	for _, name := range []string{paths.Journal + "-shm", paths.Journal + "-wal", paths.Journal} {
		if err := os.Rename(m.home.Path(name), filepath.Join(recovery.Kept, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func recoveryStep(noted anchor, left *State) journal.Step {
	step := journal.Step{Action: journal.ActionRecover, From: noted.State, To: Failed, Origin: &noted.Origin}
	step.Cycle = noted.Cycle
	switch {
	case left.ID != "" && (noted.Cycle == left.ID || noted.Cycle == ""):
		origin := left.Origin
		origin.Corrections = max(left.Corrections, noted.Origin.Corrections)
		origin.Producers = slices.Concat(slices.DeleteFunc(noted.Origin.Producers, left.produced), left.Producers)
		step.Cycle, step.From, step.Follows, step.Origin = left.ID, left.Name, left.last().Hash, &origin
		if !left.Live() {
			step.To = left.Name
		} else if noted.State != Failed {
			step.To = Paused
		}
	case !noted.open() && noted.State != Failed:
		// No cycle was under way, so the step only says what happened to the journal.
		step.Cycle, step.From, step.To, step.Origin = "", None, None, &journal.Origin{}
	}
	return step
}

func (m *Machine) appendRecovery(ctx context.Context, step journal.Step) error {
	j, err := m.home.Journal(ctx)
	if err != nil {
		return err
	}
	if err := j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		_, err := tx.Append(ctx, journal.KindCycle, step.Cycle, step)
		return err
	}); err != nil {
		return err
	}
	s, err := readCycle(ctx, j.Reader, func(journal.Origin) bool { return true })
	if err != nil {
		return err
	}
	return m.writeAnchor(s)
}
