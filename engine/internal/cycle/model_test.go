package cycle

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/universal-agent-harness/uah/evidence/journal"
)

// sequences is how many command sequences are tried. The conformance tag raises it.
var sequences = "6"

// files is all that the model knows of a tree.
type files struct {
	source, docs  int
	counts        counts
	stray, thawed bool
}

// model keeps its own account of the conditions of closure, from nothing but what was done and what was allowed.
type model struct {
	*bench
	needsReview     bool
	tree, committed files
	producers       map[string]bool
	approved        *files
	corrections     int
	holder          string
	holderSeen      time.Time
}

func (m *model) faults() (faults []string) {
	c, reviewed := m.tree.counts, m.tree
	if m.approved != nil {
		reviewed.docs = m.approved.docs
	}
	for fault, holds := range map[string]bool{
		"gates not green":      c.Failed > 0 || c.Unreadable,
		"fewer tests":          c.Passed+c.Failed+c.Skipped < 2,
		"skipped tests":        c.Skipped > 0,
		"out of scope":         m.tree.stray,
		"frozen file changed":  m.tree.thawed,
		"not committed":        m.tree != m.committed,
		"too many corrections": m.corrections > 2,
		"not reviewed":         m.needsReview && (m.approved == nil || *m.approved != reviewed),
	} {
		if holds {
			faults = append(faults, fault)
		}
	}
	return faults
}

func (m *model) take(action journal.Action, worker, verdict string) {
	outcome := m.move(action, worker, verdict)
	from, to := outcome.From, m.current().Name
	if !outcome.Taken() {
		if from != to {
			m.t.Fatalf("a refused %s moved the cycle from %s to %s", action, from, to)
		}
		if outcome.Check != nil {
			m.holder, m.holderSeen = worker, m.now // it took the lock to run the gates
		}
		return
	}
	if m.holder != "" && m.holder != worker && m.now.Sub(m.holderSeen).Abs() <= testTTL {
		m.t.Fatalf("%s took a step under the lock of %s", worker, m.holder)
	}
	m.holder, m.holderSeen = worker, m.now
	if to == Paused || to == Failed || action == journal.ActionRelease || action == journal.ActionReview {
		m.holder = ""
	}
	switch {
	case to == Archived || to == Closed:
		if faults := m.faults(); len(faults) > 0 {
			m.t.Fatalf("closed in spite of: %v", faults)
		}
	case to == Correction && from != Correction && action != journal.ActionResume:
		m.corrections++
	case action == journal.ActionReview && verdict == "approve":
		if approved := m.tree; !m.producers[worker] {
			m.approved = &approved
		}
	case action == journal.ActionRevert:
		m.tree.stray, m.tree.thawed = false, false
	case to == Failed:
		m.approved = nil
		m.take(journal.ActionStart, worker, "")
	}
	if action == journal.ActionStart || action == journal.ActionAdvance && from != Document {
		m.producers[worker] = true
	}
}

// follow does what the status suggests, so that sequences get as far as closure.
func (m *model) follow() {
	status, err := m.Status(context.Background(), "")
	m.must(err)
	move := status.Next
	for _, reason := range move.Missing {
		switch {
		case reason.Next != move.Command:
		case reason.Rule == "uncommitted":
			m.commitAll()
			return
		case reason.Rule == "review-stale", reason.Rule == "changed-in-review":
			move.Action, move.Worker = journal.ActionAdvance, m.current().lastProducer()
		}
	}
	m.take(move.Action, move.Worker, "approve")
}

func (m *model) commitAll() {
	m.commit()
	m.committed = m.tree
}

func (m *model) edit(t *rapid.T) {
	switch rapid.SampledFrom([]string{"source", "docs", "tests", "stray", "frozen"}).Draw(t, "edit") {
	case "source":
		m.tree.source++
		m.write("src/code", fmt.Sprint(m.tree.source))
	case "docs":
		m.tree.docs++
		m.write("docs/page.md", fmt.Sprint(m.tree.docs))
	case "tests":
		m.setCounts(rapid.SampledFrom([]counts{{Passed: 3}, {Passed: 1}, {Passed: 1, Failed: 1}, {Passed: 1, Skipped: 1}, {Passed: 2, Unreadable: true}}).Draw(t, "counts"))
	case "stray":
		m.tree.stray = true
		m.write("stray", "")
	case "frozen":
		m.tree.thawed = true
		m.write("tests/golden", "changed")
	}
}

func (m *model) setCounts(c counts) {
	m.tree.counts = c
	m.report(c)
}

func (m *model) misbehave(t *rapid.T) {
	actions := []journal.Action{
		journal.ActionAdvance, journal.ActionClose, journal.ActionReview, journal.ActionRelease, journal.ActionResume,
		journal.ActionPause, journal.ActionRevert, journal.ActionStart, journal.ActionAbort,
	}
	workers := slices.Sorted(maps.Keys(m.producers))
	m.take(rapid.SampledFrom(actions).Draw(t, "action"), rapid.SampledFrom(append(workers, "successor", "deputy")).Draw(t, "worker"),
		rapid.SampledFrom([]string{"approve", "changes"}).Draw(t, "verdict"))
}

// mend removes one fault, so that each is at some time the only one left.
func (m *model) mend(t *rapid.T) {
	switch {
	case m.tree.stray && rapid.Bool().Draw(t, "stray first"):
		m.tree.stray = false
		m.must(os.Remove(filepath.Join(m.Repo.Root, "stray")))
	case m.tree.thawed && rapid.Bool().Draw(t, "frozen first"):
		m.tree.thawed = false
		m.write("tests/golden", "as it was")
	default:
		m.setCounts(counts{Passed: 2})
	}
}

func TestNoSequenceClosesWithoutTheConditions(t *testing.T) {
	for name, value := range map[string]string{"rapid.checks": sequences, "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			_ = f.Value.Set(value)
		}
	}
	closed, tried := 0, 0
	rapid.Check(t, func(rt *rapid.T) {
		profile := rapid.SampledFrom([]string{"software", "minimal"}).Draw(rt, "profile")
		b, closeJournal := newBench(rt, t.TempDir(), profile)
		defer closeJournal()
		m := &model{bench: b, needsReview: profile == "software", producers: map[string]bool{}}
		m.tree.counts.Passed, m.committed.counts.Passed = 2, 2
		m.take(journal.ActionStart, "producer", "")
		for i := 0; i < 45 && m.current().Name != Archived; i++ {
			// The remainder spreads rapid's liking for small numbers evenly.
			switch n := (rapid.IntRange(0, 999).Draw(rt, "turn") + i*7) % 16; {
			case n < 8:
				m.follow()
			case n < 11:
				m.edit(rt)
			case n < 13:
				m.misbehave(rt)
			case n < 15:
				m.mend(rt)
			default:
				m.now = m.now.Add(rapid.SampledFrom([]time.Duration{time.Minute, time.Hour, -time.Hour}).Draw(rt, "clock"))
			}
		}
		if tried++; m.current().Name == Archived {
			closed++
		}
	})
	if t.Logf("%d of %d sequences closed", closed, tried); closed == 0 {
		t.Error("so nothing was shown")
	}
}
