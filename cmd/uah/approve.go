package main

import (
	"errors"
	"slices"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/policies"
)

func init() {
	register("approve", forDevelopers, "List what waits for a person, and sign an approval.", &approveCmd{})
}

type approveCmd struct {
	ID       string        `arg:"" optional:"" help:"The request to approve. With none, the waiting requests are listed."`
	Key      string        `env:"UAH_APPROVAL_KEY" placeholder:"KEY" help:"A cosign or SSH key, env://VARIABLE or a KMS URI. The default is your enrolled key."`
	Rollback string        `placeholder:"TEXT" help:"How to undo what you approve. It is signed too."`
	For      time.Duration `xor:"how" placeholder:"8h" help:"Let the same call be repeated for this long."`
	Always   bool          `xor:"how" help:"Let the same call be repeated until it is revoked."`
	Show     bool          `xor:"how" help:"Only show the request."`
	Revoke   bool          `xor:"how" help:"Turn the request down, and withdraw its approvals."`
	Enrol    bool          `aliases:"enroll" help:"First make --key, or a new key, one that you trust to approve."`
	Yes      bool          `short:"y" help:"Do not ask before signing."`
	formatFlag
}

func (approveCmd) Help() string {
	return `An approval is for one exact call or amendment, in this worktree and cycle. It is used once, and expires.
The key must have a passphrase or be in ssh-agent. The first use walks you through enrolling one.

Examples:

  uah approve
  uah approve 7f3a9c21 --rollback 'npm unpublish the version'`
}

func (c approveCmd) Run(in *invocation) error {
	if c.Enrol && c.ID == "" {
		_, err := c.enrol(in)
		return err
	}
	w, err := in.worktree()
	if err != nil {
		return err
	}
	if c.ID == "" {
		return c.list(in, w)
	}
	request, text, err := w.Request(in.ctx, c.ID)
	if err != nil {
		return c.failed(in, err)
	}
	if c.json() {
		in.err.Request(request, text)
	} else {
		in.out.Request(request, text)
	}
	report := map[string]any{"version": 1, "request": request, "text": text}
	switch {
	case c.Revoke:
		if err = w.Revoke(in.ctx, request); err == nil && !c.json() {
			in.out.Printf("Request %s is turned down, and no approval of it holds.\n", request.ID)
		}
	case !c.Show:
		report["grant"], err = c.approve(in, w, request)
	}
	if err == nil && c.json() {
		return in.out.JSON(report)
	}
	return err
}

func (c approveCmd) list(in *invocation, w *engine.Worktree) error {
	requests, err := w.Requests(in.ctx)
	if err != nil {
		return c.failed(in, err)
	}
	if c.json() {
		return in.out.JSON(map[string]any{"version": 1, "requests": requests})
	}
	in.out.Requests(requests)
	if approvers, err := w.Approvers(in.ctx); err == nil && len(approvers) == 0 && len(requests) == 0 {
		in.out.Printf("No key may approve here yet.\nnext: uah approve --enrol\n")
	}
	return nil
}

func (c approveCmd) approve(in *invocation, w *engine.Worktree, request journal.Request) (journal.Grant, error) {
	// A key in ssh-agent signs without a word, so the question is put here.
	if in.prompt() != nil && !c.Yes {
		if answer, err := in.answer("Approve this? [y/N] "); err != nil || answer != "y" && answer != "Y" && answer != "yes" {
			return journal.Grant{}, errors.Join(err, term.Refusal{What: "nothing was approved"})
		}
	}
	key, err := c.key(in, w)
	if err != nil {
		return journal.Grant{}, err
	}
	grant, decision, err := w.Approve(in.ctx, request, key, engine.Terms{For: c.For, Always: c.Always, Rollback: c.Rollback})
	switch {
	case err != nil:
		return grant, err
	case decision.Outcome != policies.Allow:
		in.err.Refused("uah approve "+request.ID, decision, "")
		return grant, term.Refused
	case !c.json():
		in.out.Granted(grant)
	}
	return grant, nil
}

// key finds the approver's key: the one named, a trusted one in ssh-agent, or an enrolled one on disk.
func (c approveCmd) key(in *invocation, w *engine.Worktree) (*sign.Key, error) {
	approvers, err := w.Approvers(in.ctx)
	switch {
	case err != nil:
		return nil, err
	case c.Enrol || len(approvers) == 0 && in.prompt() != nil:
		return c.enrol(in)
	case c.Key != "":
		return sign.Open(in.ctx, c.Key, in.prompt())
	}
	var trusted []sign.PublicKey
	for _, approver := range approvers {
		trusted = append(trusted, approver.Key)
	}
	if len(trusted) > 0 {
		if key, err := sign.FromAgent(trusted...); err == nil {
			return key, nil
		}
	}
	if i := slices.IndexFunc(approvers, func(a engine.Approver) bool { return a.Private != "" }); i >= 0 {
		return sign.Open(in.ctx, approvers[i].Private, in.prompt())
	}
	if in.prompt() != nil {
		return c.enrol(in)
	}
	return nil, term.Refusal{What: "there is no key to approve with: name a trusted one with --key, or enrol one", Next: "in a terminal: uah approve " + c.ID}
}
