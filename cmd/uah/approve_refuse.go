package main

import (
	"errors"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/internal/own"
)

// refuse turns a request down with a reason. Like revoking, it needs neither a key nor the request's full text.
func (c approveCmd) refuse(in *invocation) error {
	if c.ID == "" {
		return c.failed(in, errors.New("--refuse needs the id of a request\nnext: uah approve"))
	}
	// Another agent would take the reason for a person's words.
	if err := personOnly("give a reason for a refusal", "uah approve "+c.ID+" --refuse REASON"); err != nil {
		return c.failed(in, err)
	}
	w, err := in.worktree()
	if err != nil {
		return c.failed(in, err)
	}
	request, _, err := w.Request(in.ctx, c.ID)
	if request.ID == "" {
		return c.failed(in, err)
	}
	if err := w.Own(own.Key{}).Refuse(in.ctx, request, userName(), *c.Refuse); err != nil {
		return c.failed(in, err)
	}
	err = c.print(in, term.RequestAnswer{Request: request, Text: request.Text, Revoked: true})
	c.remark(in, "The agent reads the reason at its next call.\n")
	return err
}
