package approval

import (
	"context"
	"fmt"

	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

// Waiting lists what waits for a person's approval, oldest first. It creates no journal.
func (a Approvals) Waiting(ctx context.Context, h *home.Home) ([]journal.Request, error) {
	if !h.HasJournal() {
		return []journal.Request{}, nil
	}
	j, err := h.Journal(ctx)
	if err != nil {
		return []journal.Request{}, err
	}
	return a.Pending(ctx, j.Reader)
}

// InFull returns the request with an id and all of its text, for the person who will answer it.
func (a Approvals) InFull(ctx context.Context, h *home.Home, id string) (request journal.Request, text string, err error) {
	if !h.HasJournal() {
		return request, "", fmt.Errorf("there is no request %s: nothing was ever asked in this worktree", id)
	}
	j, err := h.Journal(ctx)
	if err != nil {
		return request, "", err
	}
	if request, err = a.Request(ctx, j.Reader, id); err != nil || request.Detail == "" {
		return request, request.Text, err
	}
	text, err = ReadDetail(h.Path(), request.Detail)
	return request, text, err
}
