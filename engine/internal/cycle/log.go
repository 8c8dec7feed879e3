package cycle

import (
	"context"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// Entry is a step, taken or refused, and its place in the journal.
type Entry struct {
	Event int64 `json:"event"`
	journal.Step
	// Refused holds the reasons against a step that was not taken.
	Refused []policies.Reason `json:"refused,omitempty"`
}

// Log lists the latest cycle's steps, or with all those of every cycle.
func (m *Machine) Log(ctx context.Context, all bool) ([]Entry, error) {
	log := []Entry{}
	s, err := m.State(ctx)
	if err != nil || len(s.steps) == 0 {
		return log, err
	}
	j, err := m.home.Journal(ctx)
	if err != nil {
		return nil, err
	}
	filter := journal.Filter{Kinds: []string{journal.KindCycle, journal.KindRefusal}}
	if !all {
		filter.Key = s.ID
	}
	for event, err := range j.Events(ctx, filter) {
		e := Entry{Event: event.Seq}
		if err == nil {
			err = event.Decode(&e.Step)
		}
		if err != nil {
			return nil, err
		}
		for _, record := range e.Decided {
			e.Refused = slices.Concat(e.Refused, record.Decision.Deny, record.Decision.Ask)
		}
		e.Decided = nil
		log = append(log, e)
	}
	return log, nil
}
