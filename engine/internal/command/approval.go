package command

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/engine/internal/call"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/launches"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

// requestFor asks for one exact call together with exactly these denials.
func requestFor(judged call.Judged, asked []journal.Denial) journal.Request {
	encoded, _ := json.Marshal([]any{judged.Digest, asked}) // only text
	digest, words := home.Digest(encoded), launches.Asked(asked)
	request := journal.Request{
		Stamp: judged.Stamp, ID: digest[:requestDigits], Kind: "call", Digest: digest, Text: judged.Summary + " (with " + words + ")",
		Reasons: []policies.Reason{{Rule: "plan", Level: 3, Message: "The command, and any code that it runs, would get beyond its plan: " + words + "."}},
	}
	// Widening a call takes as many people as letting it run did.
	if needed := approval.Needed(judged.Decision().Decision.Ask); needed > 1 {
		request.Reasons[0].Approvers = needed
	}
	request.Time, request.Decided = time.Now().UTC(), nil
	return request
}

// claimDenials uses up a person's approval of what this call was last refused, if there is one.
func (c Commands) claimDenials(ctx context.Context, s setting, judged call.Judged) (request string, granted []journal.Denial, err error) {
	granted = []journal.Denial{}
	store, err := c.Home.Journal(ctx)
	if err != nil {
		return "", granted, err
	}
	waiting, asked, err := approvedDenials(ctx, store.Reader, judged)
	if err != nil || asked == nil {
		return "", granted, err
	}
	err = store.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		claim, err := c.Cycle.ApprovalsOf(s.state, s.rules).Claim(ctx, tx, waiting)
		if claim.Granted {
			request, granted = waiting.ID, asked
		}
		return err
	})
	return request, granted, err
}

// approvedDenials finds the latest denials of a call that a person has signed for. The agent may have tried again meanwhile.
func approvedDenials(ctx context.Context, r journal.Reader, judged call.Judged) (journal.Request, []journal.Denial, error) {
	const latest = 8
	var earlier []journal.Denials
	for e, err := range r.Events(ctx, journal.Filter{Key: denialKey(judged.Request), Kinds: []string{journal.KindDenial}, Newest: true, Limit: latest}) {
		var denials journal.Denials
		if err == nil {
			err = e.Decode(&denials)
		}
		if err != nil {
			return journal.Request{}, nil, err
		}
		earlier = append(earlier, denials)
	}
	for _, denials := range slices.DeleteFunc(earlier, func(d journal.Denials) bool { return d.Approval == "" }) {
		if _, signed, err := r.Last(ctx, journal.Filter{Key: denials.Approval, Kinds: []string{journal.KindApproval}}); err != nil || signed {
			return requestFor(judged, denials.Asked), denials.Asked, err
		}
	}
	return journal.Request{}, nil, nil
}

// denialKey differs from the call's own key, so that finding none does not mean reading every earlier run of the call.
func denialKey(request string) string { return "denied " + request }
