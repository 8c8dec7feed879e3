package session

import (
	"context"
	"encoding/json"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// recentCalls is how far back the journal is searched for the files that a session made.
const recentCalls = 300

// Created returns the files that a session was allowed to create.
// On any error it returns fewer, so that removing one asks.
func (s *Sessions) Created(ctx context.Context, id string) map[string]bool {
	if id == "" || !s.Home.HasJournal() {
		return nil
	}
	j, err := s.Home.Journal(ctx)
	if err != nil {
		return nil
	}
	created := map[string]bool{}
	for event, err := range j.Events(ctx, journal.Filter{Kinds: []string{journal.KindCall}, Newest: true, Limit: recentCalls}) {
		var earlier journal.Call
		if err != nil || event.Decode(&earlier) != nil {
			break
		}
		var input struct{ Effects struct{ Creates []string } }
		if earlier.Session != id || earlier.Outcome != policies.Allow || len(earlier.Decided) == 0 ||
			json.Unmarshal(earlier.Decided[0].Input, &input) != nil {
			continue
		}
		for _, file := range input.Effects.Creates {
			created[file] = true
		}
	}
	return created
}
