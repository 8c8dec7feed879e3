package engine

import (
	"context"

	"github.com/universal-agent-harness/uah/engine/internal/approval"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

type (
	// Terms are what an approver adds to a request. The zero value is one use, soon.
	Terms = approval.Terms
	// Approver is a key that the profile names, or that the user has enrolled.
	Approver = approval.Approver
)

// Requests lists what waits for a person's approval, oldest first.
func (w *Worktree) Requests(ctx context.Context) ([]journal.Request, error) {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return []journal.Request{}, err
	}
	return approvals.Waiting(ctx, w.rooms().home)
}

// Request returns the request with an id and all of its text, for the person who will answer it.
func (w *Worktree) Request(ctx context.Context, id string) (request journal.Request, text string, err error) {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return request, "", err
	}
	return approvals.InFull(ctx, w.rooms().home, id)
}

// Approve signs a request, exactly as [Worktree.Request] returned it. Unless the decision allows, nothing is granted.
func (w *Worktree) Approve(ctx context.Context, request journal.Request, key *sign.Key, terms Terms) (journal.Grant, policies.Decision, error) {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	return approvals.Grant(ctx, j, request, key, terms)
}

// Revoke turns a request down, and withdraws whatever was granted for it.
func (w *Worktree) Revoke(ctx context.Context, request journal.Request) error {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return err
	}
	return approvals.Revoke(ctx, j, request)
}

// Approvers lists the keys of the profile in force, and then the user's own.
func (w *Worktree) Approvers(ctx context.Context) ([]Approver, error) {
	approvals, err := w.rooms().cycle.Approvals(ctx)
	if err != nil {
		return nil, err
	}
	return approvals.Approvers(ctx)
}

// Enrol adds a key to those that this user trusts to approve, in every worktree whose profile allows personal keys.
func Enrol(approver Approver) error { return approval.Enrol(approver) }
