package cycle

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

const (
	formatVersion = 1
	anchorFile    = "cycle.json"
)

// anchor notes, outside the worktree, how far its cycle has come. A chain that was
// cut short still verifies, and "git clean -x" removes it whole.
type anchor struct {
	Version int          `json:"version"`
	Cycle   string       `json:"cycle"`
	State   string       `json:"state"`
	Head    journal.Head `json:"head"`
	// Origin holds the corrections and producers so far, which must outlive the journal.
	Origin journal.Origin `json:"origin"`

	unreadable error
}

func (m *Machine) readAnchor() anchor {
	var a anchor
	if m.home.User == "" {
		return a
	}
	file := filepath.Join(m.home.User, anchorFile)
	text, err := os.ReadFile(file)
	if err != nil {
		// A sandbox may hide the user's folders, and then there is nothing to compare with.
		return a
	}
	if err := json.Unmarshal(text, &a); err != nil {
		a.unreadable = damaged(fmt.Errorf("read %s: %w", file, err))
	} else if a.Version > formatVersion {
		a.unreadable = fmt.Errorf("%s has format version %d, and this uah knows version %d: upgrade uah", file, a.Version, formatVersion)
	}
	return a
}

func (a anchor) open() bool { return a.Cycle != "" && a.State != Archived && a.State != Failed }

// holds fails if the journal has lost a step that was noted. The anchor itself may lag.
func (a anchor) holds(s *State) error {
	if a.unreadable != nil || !a.open() && a.Cycle != s.ID {
		return a.unreadable
	}
	later := len(s.steps) > 0 && a.Cycle != s.ID && s.steps[0].Seq > a.Head.Seq
	if later || a.Cycle == "" || slices.ContainsFunc(s.steps, func(e entry) bool { return e.Head == a.Head }) {
		return nil
	}
	return damaged(journal.Damage{Seq: a.Head.Seq, Reason: fmt.Sprintf(
		"cycle %s reached the state %s there, and the journal has since been cut short, replaced or removed", a.Cycle, a.State)})
}

// catchUpAnchor notes, once, a step that was taken where the user's folders could not be written.
func (m *Machine) catchUpAnchor(s *State) {
	if m.anchored.Swap(s) != s {
		_ = m.writeAnchor(s) // the step's own command has warned of it
	}
}

func (m *Machine) writeAnchor(s *State) error {
	if noted := m.readAnchor(); noted.Cycle == s.ID && noted.Head == s.last() {
		return nil
	}
	a := anchor{Version: formatVersion, Cycle: s.ID, State: s.Name, Head: s.last(), Origin: s.Origin}
	a.Origin.Corrections, a.Origin.Producers = s.Corrections, s.Producers
	encoded, err := json.Marshal(a)
	if err != nil {
		return err
	}
	return m.writeForUser(anchorFile, encoded)
}

func (m *Machine) writeForUser(name string, content []byte) error {
	if m.home.User == "" {
		return errors.New("there is no home folder")
	}
	return writeFile(filepath.Join(m.home.User, name), content)
}

// writeFile replaces a file whole or not at all.
func writeFile(file string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(file, content, 0o600)
}
