package main

import (
	"errors"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/enrolment"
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
	Refuse   *string       `xor:"how" placeholder:"REASON" help:"Turn the request down, and tell the agent why."`
	Export   bool          `xor:"how" help:"Print the request, for an approver on another machine."`
	Sign     string        `xor:"how" placeholder:"FILE" help:"Show an exported request, and print its grant. It needs --key, and no repository. - is standard input."`
	Import   string        `xor:"how" placeholder:"FILE" help:"Accept a grant that was signed on another machine. - is standard input."`
	Enrol    bool          `aliases:"enroll" help:"First make --key, or a new key, one that you trust to approve."`
	Yes      bool          `short:"y" help:"Do not ask before signing."`
	formatFlag
}

func (approveCmd) Help() string {
	return `An approval is for one exact call or amendment, in this worktree and cycle. It is used once, and expires.
The key must have a passphrase or be in ssh-agent. The first use walks you through enrolling one.

Examples:

  uah approve
  uah approve 7f3a9c21 --rollback 'npm unpublish the version'
  uah approve 7f3a9c21 --export > request.json
  uah approve --sign request.json --key ~/.ssh/id_ed25519 > grant.json
  uah approve --import grant.json`
}

func (c approveCmd) Run(in *invocation) error {
	if c.Enrol && c.ID == "" {
		_, err := in.person().Enrol(in.ctx, c.Key)
		return err
	}
	if c.Refuse != nil {
		return c.refuse(in)
	}
	if c.Sign != "" {
		return c.sign(in)
	}
	w, err := in.worktree()
	switch {
	case err != nil:
		return err
	case c.Export:
		return c.export(in, w)
	case c.Import != "":
		return c.importGrant(in, w)
	case c.ID == "":
		return c.list(in, w)
	}
	request, text, err := w.Request(in.ctx, c.ID)
	if err != nil && c.Revoke && request.ID != "" {
		text, err = request.Text, nil // taking an approval back needs no full text
	}
	if err != nil {
		return c.failed(in, err)
	}
	if c.json() {
		in.err.Request(request, text)
	} else {
		in.out.Request(request, text)
	}
	view := term.RequestAnswer{Request: request, Text: text, Revoked: c.Revoke}
	switch {
	case c.Revoke:
		err = w.Revoke(in.ctx, request)
	case !c.Show:
		err = c.approve(in, w, &view)
	}
	if err != nil {
		return err
	}
	return c.print(in, view)
}

func (c approveCmd) list(in *invocation, w *engine.Worktree) error {
	requests, err := w.Requests(in.ctx)
	if err != nil {
		return c.failed(in, err)
	}
	approvers, err := w.Approvers(in.ctx)
	return c.print(in, term.RequestList{Requests: requests, NoApprover: err == nil && len(approvers) == 0})
}

func (c approveCmd) approve(in *invocation, w *engine.Worktree, view *term.RequestAnswer) error {
	request := view.Request
	// A key in ssh-agent signs without a word, so the question is put here.
	if in.prompt() != nil && !c.Yes {
		if err := confirmApproval(in, w, request); err != nil {
			return err
		}
	}
	key, err := c.key(in, w)
	if err != nil {
		return err
	}
	grant, decision, err := w.Approve(in.ctx, request, key, engine.Terms{For: c.For, Always: c.Always, Rollback: c.Rollback})
	switch {
	case err != nil:
		return err
	case decision.Outcome != policies.Allow:
		in.err.Refused("uah approve "+request.ID, decision, "")
		return term.Refused
	}
	view.Grant, view.Waits = &grant, decision.Ask
	return nil
}

// confirmApproval takes a no as turning the request down. Any other answer but yes leaves it waiting.
func confirmApproval(in *invocation, w *engine.Worktree, request journal.Request) error {
	answer, _ := in.answer("Approve this? [y/n, or Enter to decide later] ") // Ctrl-C is no answer
	switch strings.ToLower(answer) {
	case "y", "yes":
		return nil
	case "n", "no":
		if err := w.Revoke(in.ctx, request); err != nil {
			return err
		}
		return term.Refusal{What: "request " + request.ID + " is turned down, and no approval of it holds"}
	}
	return term.Refusal{
		What: "nothing was approved, and request " + request.ID + " still waits",
		Next: "to turn it down: uah approve " + request.ID + " --revoke",
	}
}

// key finds the key to sign with, or enrols one.
func (c approveCmd) key(in *invocation, w *engine.Worktree) (*sign.Key, error) {
	approvers, err := w.Approvers(in.ctx)
	if err != nil {
		return nil, err
	}
	if c.Enrol {
		return in.person().Enrol(in.ctx, c.Key)
	}
	key, err := in.person().Key(in.ctx, c.Key, approvers)
	if errors.Is(err, enrolment.ErrNoKey) {
		return nil, term.Refusal{What: err.Error(), Next: "in a terminal: uah approve " + c.ID}
	}
	return key, err
}

func (in *invocation) person() enrolment.Person {
	return enrolment.Person{Name: userName(), Out: in.err, Answer: in.answer, Password: in.prompt()}
}
