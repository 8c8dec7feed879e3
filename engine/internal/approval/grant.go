package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// requestLife is how long a request is listed after it was made. Asking again lists it again.
const requestLife = 24 * time.Hour

// Terms are what an approver adds to a request. The zero value is one use, within the profile's time.
type Terms struct {
	// For lets the request be repeated for so long, and Always with no end.
	For    time.Duration
	Always bool
	// Rollback says how to undo what is approved.
	Rollback string
}

func (a Approvals) lapsed(request journal.Request) bool { return a.Now.Sub(request.Time) > requestLife }

// Pending lists the requests that wait for an answer, oldest first.
func (a Approvals) Pending(ctx context.Context, r journal.Reader) ([]journal.Request, error) {
	var recent []string
	for event, err := range r.Events(ctx, journal.Filter{Kinds: []string{journal.KindRequest}, Newest: true}) {
		var request journal.Request
		if err == nil {
			err = event.Decode(&request)
		}
		if err != nil {
			return nil, err
		}
		if a.lapsed(request) {
			break
		}
		if !slices.Contains(recent, request.ID) {
			recent = append(recent, request.ID)
		}
	}
	pending := []journal.Request{}
	for _, id := range slices.Backward(recent) {
		f, err := readFile(ctx, r, id)
		if err != nil {
			return nil, err
		}
		if !f.answered && f.request.Cycle == a.Cycle {
			pending = append(pending, *f.request)
		}
	}
	return pending, nil
}

// Request returns the latest request with an id, answered or not.
func (a Approvals) Request(ctx context.Context, r journal.Reader, id string) (journal.Request, error) {
	f, err := readFile(ctx, r, id)
	switch {
	case err != nil:
		return journal.Request{}, err
	case f.request == nil:
		return journal.Request{}, fmt.Errorf("there is no request %s in this worktree\nnext: uah approve", id)
	}
	return *f.request, nil
}

// Grant signs the request as it was shown, and records that if the policies allow it.
func (a Approvals) Grant(ctx context.Context, j *journal.Journal, request journal.Request, key *sign.Key, terms Terms) (journal.Grant, policies.Decision, error) {
	approval, err := a.sign(ctx, request, key, terms)
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	in, err := a.factsOf(ctx, granting, approval, request, &file{latest: a.Now})
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	in.Key.Protected = key.Protected
	var decision policies.Decision
	if err := j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) (err error) {
		decision, err = a.admit(ctx, tx, in, approval, request)
		return err
	}); err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	if decision.Outcome != policies.Allow {
		return journal.Grant{}, decision, nil
	}
	return approval.Grant, decision, nil
}

// admit records an approval if the policies allow it. The decision's Ask then says what the request still waits for.
func (a Approvals) admit(ctx context.Context, tx *journal.Tx, in facts, approval journal.Approval, request journal.Request) (policies.Decision, error) {
	record, err := a.judge(ctx, in)
	if err != nil || record.Decision.Outcome != policies.Allow {
		return record.Decision, err
	}
	f, err := readFile(ctx, tx.Reader, request.ID)
	if err != nil {
		return policies.Decision{}, err
	}
	if f.approvals = slices.Insert(f.approvals, 0, approval); a.Now.After(f.latest) {
		f.latest = a.Now
	}
	chosen, err := a.choose(ctx, f, request)
	if err != nil {
		return policies.Decision{}, err
	}
	decision := record.Decision
	if approval.Decided, approval.Waits = []policies.Record{record}, chosen.tooFew; approval.Waits {
		decision.Ask = chosen.objections
	}
	_, err = tx.Append(ctx, journal.KindApproval, request.ID, approval)
	return decision, errors.Join(err, tx.KeepRules(ctx, a.Policies.Digest(), a.Policies.Bytes()))
}

func (a Approvals) sign(ctx context.Context, request journal.Request, key *sign.Key, terms Terms) (journal.Approval, error) {
	if request.Cycle != a.Cycle {
		return journal.Approval{}, fmt.Errorf("request %s was made before the cycle changed: have it asked again", request.ID)
	}
	if terms.For < 0 || len(terms.Rollback) > grants.MaxRollback {
		return journal.Approval{}, fmt.Errorf("an approval lasts a positive time, and its rollback note holds at most %d KiB", grants.MaxRollback>>10)
	}
	approver, err := a.Find(ctx, key.Public)
	if err != nil {
		return journal.Approval{}, err
	}
	grant := journal.Grant{
		Version: formatVersion, Request: request.ID, Kind: request.Kind, Digest: request.Digest, Text: request.Text,
		Repository: a.Repository, Cycle: a.Cycle, Approver: approver.Name, Issued: a.Now, Nonce: rand.Text(),
	}
	grant.Rollback, _ = secrets.RedactUnmarked(terms.Rollback)
	switch grant.Reusable = terms.Always || terms.For > 0; {
	case terms.For > 0:
		grant.Expires = a.Now.Add(terms.For)
	case !terms.Always:
		grant.Expires = a.Now.Add(a.Rules.TTL.Duration)
	}
	signature, err := key.Sign(ctx, grant.Message())
	return journal.Approval{Stamp: journal.Stamp{Time: a.Now, Cycle: a.Cycle}, Grant: grant, Key: key.Public.String(), Signature: signature}, err
}

// Revoke withdraws a request and every grant for it. It needs no key, since it only takes away.
func (a Approvals) Revoke(ctx context.Context, j *journal.Journal, request journal.Request) error {
	return j.Update(ctx, journal.PowerLoss, func(tx *journal.Tx) error {
		f, err := readFile(ctx, tx.Reader, request.ID)
		if err != nil {
			return err
		}
		if len(f.approvals) == 0 {
			f.approvals = []journal.Approval{{}}
		}
		for _, approval := range f.approvals {
			if _, err := tx.Append(ctx, journal.KindReceipt, request.ID, journal.Receipt{
				Stamp: journal.Stamp{Time: a.Now, Cycle: a.Cycle}, Request: request.ID, Kind: Revoked, Text: request.Text,
				Nonce: approval.Grant.Nonce, Approver: cmp.Or(approval.Grant.Approver, approval.Approver),
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
