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
	request  *journal.Request
	answered bool
	// askings holds each time that it was asked, oldest first.
	askings []asking
	// approvals are those that are looked at, newest first.
	approvals []journal.Approval
	// receipts has an entry for every grant, by nonce: the kind of its latest receipt, or "".
	receipts map[string]string
	latest   time.Time
}

// asking is one event that made a request.
type asking struct {
	journal.Request
	seq  int64
	hash string
	// turnedDown is true if the request was revoked afterwards.
	turnedDown bool
}

// maxGrants is how many of one key's grants for a request, newest first, are looked at.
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
	newer := map[string]int{}
	f.approvals = slices.DeleteFunc(f.approvals, func(approval journal.Approval) bool {
		newer[approval.Key]++
		return newer[approval.Key] > maxGrants
	})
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
	if f.answered = event.Kind != journal.KindRequest && !payload.Waits; payload.Time.After(f.latest) {
		f.latest = payload.Time
	}
	switch event.Kind {
	case journal.KindRequest:
		f.request = &journal.Request{}
		err := event.Decode(f.request)
		f.askings = append(f.askings, asking{Request: *f.request, seq: event.Seq, hash: event.Hash})
		return err
	case journal.KindApproval:
		f.approvals = append(f.approvals, payload.Approval)
		if nonce := payload.Grant.Nonce; f.receipts[nonce] == "" {
			f.receipts[nonce] = ""
		}
	case journal.KindReceipt:
		if f.receipts[payload.Nonce] = payload.Kind; payload.Kind == Revoked {
			f.withdraw()
		}
	}
	return nil
}

// withdraw voids all that came before a revocation, which writes receipts only for the grants that it looked at.
func (f *file) withdraw() {
	for _, approval := range f.approvals {
		f.receipts[approval.Grant.Nonce] = Revoked
	}
	for i := range f.askings {
		f.askings[i].turnedDown = true
	}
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
