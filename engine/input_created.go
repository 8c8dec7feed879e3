package engine

import (
	"context"
	"encoding/json"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// recentCalls is how far back the journal is searched for the files that a session made.
const recentCalls = 300

// createdBy returns the files that the call's session was allowed to create.
// On any error it returns fewer, so that removing one asks.
func (w *Worktree) createdBy(call Call) map[string]bool {
	if call.Session == "" || !w.HasJournal() {
		return nil
	}
	ctx := context.Background()
	j, err := w.Journal(ctx)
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
		if earlier.Session != call.Session || earlier.Outcome != policies.Allow || len(earlier.Decided) == 0 ||
			json.Unmarshal(earlier.Decided[0].Input, &input) != nil {
			continue
		}
		for _, file := range input.Effects.Creates {
			created[file] = true
		}
	}
	return created
}
