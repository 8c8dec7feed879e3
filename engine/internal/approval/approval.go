// Package approval keeps the requests that wait for a person, the signed grants
// that answer them, and the receipts that use those up.
package approval

import (
	"context"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/policies"
)

const formatVersion = 1

// The kinds of receipt.
const (
	Signed  = "signed"
	Prompt  = "prompt"
	Revoked = "revoked"
)

// Approvals are the approvals of one worktree at one moment.
type Approvals struct {
	// Repository and Cycle are what grants are bound to.
	Repository, Cycle string
	Rules             cue.Approvals
	Policies          *policies.Set
	Now               time.Time
}

// file is all that the journal holds under one request's id.
type file struct {
	// request is the latest, and answered is true if a grant or a receipt came after it.
	request   *journal.Request
	answered  bool
	approvals []journal.Approval
	// receipts holds the kind of each grant's latest receipt, by nonce.
	receipts map[string]string
	latest   time.Time
}

// maxGrants is how many of a request's grants, newest first, are looked at.
const maxGrants = 4

func readFile(ctx context.Context, r journal.Reader, id string) (*file, error) {
	f := &file{receipts: map[string]string{}}
	kinds := []string{journal.KindRequest, journal.KindApproval, journal.KindReceipt}
	for event, err := range r.Events(ctx, journal.Filter{Key: id, Kinds: kinds}) {
		if err == nil {
			err = f.add(event)
		}
		if err != nil {
			return nil, err
		}
	}
	slices.Reverse(f.approvals)
	f.approvals = f.approvals[:min(len(f.approvals), maxGrants)]
	return f, nil
}

func (f *file) add(event journal.Event) error {
	var payload struct {
		journal.Approval
		Nonce, Kind string
	}
	if err := event.Decode(&payload); err != nil {
		return err
	}
	if f.answered = event.Kind != journal.KindRequest; payload.Time.After(f.latest) {
		f.latest = payload.Time
	}
	switch event.Kind {
	case journal.KindRequest:
		f.request = &journal.Request{}
		return event.Decode(f.request)
	case journal.KindApproval:
		f.approvals = append(f.approvals, payload.Approval)
	case journal.KindReceipt:
		f.receipts[payload.Nonce] = payload.Kind
	}
	return nil
}

// Claim is the answer to a request.
type Claim struct {
	Granted bool
	// Objections say why the newest grant, if there is one, did not serve.
	Objections []policies.Reason
}

// Claim uses up a grant for the request, or else leaves the request for a person.
// The transaction makes that happen once, however many ask at the same time.
func (a Approvals) Claim(ctx context.Context, tx *journal.Tx, request journal.Request) (Claim, error) {
	f, err := readFile(ctx, tx.Reader, request.ID)
	if err != nil {
		return Claim{}, err
	}
	var claim Claim
	for i, approval := range f.approvals {
		record, err := a.judge(ctx, "use", approval, request, f, true)
		if err != nil {
			return Claim{}, err
		}
		if record.Decision.Outcome == policies.Allow {
			return Claim{Granted: true}, a.receive(ctx, tx, request, approval.Grant, record)
		}
		if i == 0 {
			claim.Objections = slices.Concat(record.Decision.Deny, record.Decision.Ask)
		}
	}
	refusal, err := a.lastRefusal(ctx, tx.Reader, request)
	if err != nil {
		return Claim{}, err
	}
	claim.Objections = append(claim.Objections, refusal...)
	if f.request == nil || f.answered || !alike(*f.request, request) || a.lapsed(*f.request) {
		_, err = tx.Append(ctx, journal.KindRequest, request.ID, request)
	}
	return claim, err
}

func alike(a, b journal.Request) bool {
	return a.Digest == b.Digest && a.Cycle == b.Cycle && a.Session == b.Session && a.Prompted == b.Prompted
}

func (a Approvals) receive(ctx context.Context, tx *journal.Tx, request journal.Request, grant journal.Grant, record policies.Record) error {
	receipt := journal.Receipt{
		Stamp: request.Stamp, Request: request.ID, Kind: Signed, Text: request.Text, Programs: request.Programs,
		Nonce: grant.Nonce, Approver: grant.Approver, Rollback: grant.Rollback,
	}
	receipt.Decided = []policies.Record{record}
	if err := tx.KeepRules(ctx, a.Policies.Digest(), a.Policies.Bytes()); err != nil {
		return err
	}
	_, err := tx.Append(ctx, journal.KindReceipt, request.ID, receipt)
	return err
}

// Prompted records that a call which was waiting has run all the same, so a person said yes in the runtime's own prompt.
func Prompted(ctx context.Context, tx *journal.Tx, id string, stamp journal.Stamp) error {
	f, err := readFile(ctx, tx.Reader, id)
	if err != nil || f.request == nil || f.answered || !f.request.Prompted || f.request.Session != stamp.Session {
		return err
	}
	stamp.Cycle = f.request.Cycle
	receipt := journal.Receipt{Stamp: stamp, Request: id, Kind: Prompt, Text: f.request.Text, Programs: f.request.Programs}
	_, err = tx.Append(ctx, journal.KindReceipt, id, receipt)
	return err
}
