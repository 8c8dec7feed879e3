package cycle

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

func (t *turn) signs() bool { return t.Action == journal.ActionReview && t.Key != nil }

// signReview has the reviewer approve its own verdict, so that the signature is judged, kept and verified as any approval's is.
func (t *turn) signReview(ctx context.Context, step journal.Step) error {
	approvals := t.ApprovalsOf(t.state, t.rules)
	approver, err := approvals.Find(ctx, t.Key.Public)
	if err != nil {
		return err
	}
	if approver.Name != "" && !named(t.Worker)(approver.Name) {
		return fmt.Errorf("that key is %s's, and cannot sign for %s", approver.Name, t.Worker)
	}
	said, _ := json.Marshal([]any{step.Worker, step.Review, step.Note, step.Work}) // only text
	request := journal.Request{
		Stamp: step.Stamp, Kind: "review", Digest: home.Digest(said), Reasons: []policies.Reason{},
		Text: fmt.Sprintf("%s, for the tree %s", t.Verdict, step.Work.Tree),
	}
	request.ID, request.Decided = request.Digest[:8], nil
	_, decision, err := approvals.Grant(ctx, t.journal, request, t.Key, approval.Terms{})
	if err != nil || decision.Outcome != policies.Allow {
		t.outcome.Decision, t.outcome.Setbacks = decision, nil
		return err
	}
	step.Identity, step.Approval = signed, request.ID
	return t.commit(ctx, step, func(tx *journal.Tx) (bool, error) {
		claim, err := approvals.Claim(ctx, tx, request)
		if !claim.Granted {
			t.outcome.Decision = policies.Decision{Deny: claim.Objections}
		}
		return claim.Granted, err
	})
}

func (t *turn) checkAnswers() error {
	var ids []string
	for _, criterion := range t.rules.Goal.Acceptance {
		if criterion.Review != "" {
			ids = append(ids, criterion.ID)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(t.Answers)) {
		if !slices.Contains(ids, id) {
			return fmt.Errorf("the goal has no review criterion %q: %s", id, cue.Suggest(id, ids))
		}
		if len(t.Answers[id]) > MaxNote {
			return fmt.Errorf("the answer to %s is longer than %d KiB", id, MaxNote>>10)
		}
	}
	return nil
}
