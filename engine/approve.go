package engine

import (
	"context"
	"fmt"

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
	desk, j, err := w.desk(ctx)
	if err != nil || j == nil {
		return []journal.Request{}, err
	}
	return desk.Pending(ctx, j.Reader)
}

// Request returns the request with an id and all of its text, for the person who will answer it.
func (w *Worktree) Request(ctx context.Context, id string) (request journal.Request, text string, err error) {
	desk, j, err := w.desk(ctx)
	if err != nil {
		return request, "", err
	}
	if j == nil {
		return request, "", fmt.Errorf("there is no request %s: nothing was ever asked in this worktree", id)
	}
	if request, err = desk.Request(ctx, j.Reader, id); err != nil || request.Detail == "" {
		return request, request.Text, err
	}
	text, err = approval.ReadDetail(w.statePath(), request.Detail)
	return request, text, err
}

// Approve signs a request, exactly as [Worktree.Request] returned it. Unless the decision allows, nothing is granted.
func (w *Worktree) Approve(ctx context.Context, request journal.Request, key *sign.Key, terms Terms) (journal.Grant, policies.Decision, error) {
	desk, _, err := w.desk(ctx)
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return journal.Grant{}, policies.Decision{}, err
	}
	return desk.Grant(ctx, j, request, key, terms)
}

// Revoke turns a request down, and withdraws whatever was granted for it.
func (w *Worktree) Revoke(ctx context.Context, request journal.Request) error {
	desk, _, err := w.desk(ctx)
	if err != nil {
		return err
	}
	j, err := w.Journal(ctx)
	if err != nil {
		return err
	}
	return desk.Revoke(ctx, j, request)
}

// Approvers lists the keys of the profile in force, and then the user's own.
func (w *Worktree) Approvers(ctx context.Context) ([]Approver, error) {
	desk, _, err := w.desk(ctx)
	if err != nil {
		return nil, err
	}
	return desk.Approvers(ctx)
}

// Enrol adds a key to those that this user trusts to approve, in every worktree whose profile allows personal keys.
func Enrol(approver Approver) error { return approval.Enrol(approver) }

// desk returns no journal where there is none yet.
func (w *Worktree) desk(ctx context.Context) (desk approval.Desk, j *journal.Journal, err error) {
	state, err := w.machine().State(ctx)
	if err != nil {
		return desk, nil, err
	}
	rules, err := w.rulesOf(ctx, state)
	if err != nil {
		return desk, nil, err
	}
	if w.HasJournal() {
		j, err = w.Journal(ctx)
	}
	return w.machine().Desk(state, rules.Profile, rules.Policies), j, err
}
