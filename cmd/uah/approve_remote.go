package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/sign"
	"github.com/universal-agent-harness/uah/internal/grants"
	"github.com/universal-agent-harness/uah/internal/own"
	"github.com/universal-agent-harness/uah/plugins/secrets"
	"github.com/universal-agent-harness/uah/policies"
)

// Validate refuses what the flags for another machine would otherwise ignore.
func (c approveCmd) Validate() error {
	switch remote := c.Export || c.Sign != "" || c.Import != ""; {
	case c.Export && c.ID == "":
		return errors.New("--export needs the id of a request")
	case remote && !c.Export && c.ID != "":
		return errors.New("--sign and --import take a file, and no id")
	case remote && c.Enrol:
		return errors.New("--enrol goes with none of --export, --sign and --import")
	case remote && c.Sign == "" && c.Rollback != "":
		return errors.New("the approver gives --rollback, with --sign")
	case c.Sign != "" && c.Key == "":
		return errors.New("--sign needs --key")
	case len(c.Rollback) > grants.MaxRollback:
		return fmt.Errorf("--rollback holds at most %d KiB", grants.MaxRollback>>10)
	}
	return nil
}

func (c approveCmd) export(in *invocation, w *engine.Worktree) error {
	request, err := w.Own(own.Key{}).ExportRequest(in.ctx, c.ID)
	if err != nil {
		return c.failed(in, err)
	}
	file, err := request.Encode()
	if err != nil {
		return c.failed(in, err)
	}
	_, err = in.out.Write(file)
	return err
}

// readCarried reads a request or a grant, and names its file in any fault.
func readCarried[T any](name string, read func([]byte) (T, error)) (carried T, err error) {
	data, err := readTyped(name, grants.MaxBytes)
	if err != nil {
		return carried, err
	}
	if name == "-" {
		name = "standard input"
	}
	if carried, err = read(data); err != nil {
		err = fmt.Errorf("read %s: %w", name, err)
	}
	return carried, err
}

// sign opens no worktree, and prints nothing but the grant on standard output.
func (c approveCmd) sign(in *invocation) error {
	request, err := readCarried(c.Sign, grants.ReadRequest)
	if err != nil {
		return err
	}
	in.err.ExportedRequest(request)
	if c.Sign == "-" {
		readFromTerminal()
	}
	if err := c.confirmSigning(in); err != nil {
		return err
	}
	key, err := c.signingKey(in)
	if err != nil {
		return err
	}
	now := time.Now().UTC()
	grant := journal.Grant{
		Version: request.Version, Request: request.ID, Kind: request.Kind, Digest: request.Digest, Text: request.Line(),
		Repository: request.Repository, Cycle: request.Cycle, Shown: request.SHA256, Issued: now, Expires: now.Add(request.Life()), Nonce: rand.Text(),
	}
	grant.Rollback, _ = secrets.RedactUnmarked(strings.ToValidUTF8(c.Rollback, "?"))
	signature, err := key.Sign(in.ctx, grant.Message())
	if err != nil {
		return err
	}
	if _, err := in.out.Write(grants.Grant{
		Request: request.ID, Event: request.Event, Shown: request.SHA256, Issued: grant.Issued, Expires: grant.Expires,
		Rollback: grant.Rollback, Nonce: grant.Nonce, Key: key.Public.String(), Signature: signature,
	}.Encode()); err != nil {
		return err
	}
	in.err.Signed(grant, key.Public.Fingerprint())
	return nil
}

// readFromTerminal has questions answered at the terminal, if there is one, once standard input is used up.
func readFromTerminal() {
	name := cmp.Or(map[string]string{"windows": "CONIN$"}[runtime.GOOS], "/dev/tty")
	if terminal, err := os.OpenFile(name, os.O_RDWR, 0); err == nil {
		os.Stdin = terminal
	}
}

func (c approveCmd) confirmSigning(in *invocation) error {
	if c.Yes {
		return nil
	}
	if in.prompt() == nil {
		return term.Refusal{What: "nothing was signed, since there is no terminal to ask at", Next: "if you approve of what is shown above, add --yes"}
	}
	if !in.err.Terminal && os.Getenv("TERM") != "dumb" {
		return term.Refusal{What: "nothing was signed, since the request was not shown at the terminal", Next: "leave standard error as it is, or add --yes"}
	}
	answer, _ := in.answer("Sign this? [y/N] ") // Ctrl-C is a no
	if !slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)) {
		return term.Refusal{What: "nothing was signed"}
	}
	return nil
}

// signingKey refuses the keys that the worktree's policies would, had they the means to tell.
func (c approveCmd) signingKey(in *invocation) (*sign.Key, error) {
	key, err := sign.Open(in.ctx, c.Key, in.prompt())
	if err != nil {
		return nil, err
	}
	if !key.Protected {
		return nil, term.Refusal{What: "the key has no passphrase, so any program of yours could approve with it", Next: "uah approve --enrol"}
	}
	if prefix, err := sign.DefaultPrefix(); err == nil {
		if evidence, err := sign.ReadPublicKey(in.ctx, prefix+sign.PublicSuffix); err == nil && evidence.Equal(key.Public) {
			return nil, term.Refusal{What: "the evidence key signs unattended, so it cannot speak for a person", Next: "uah approve --enrol"}
		}
	}
	return key, nil
}

func (c approveCmd) importGrant(in *invocation, w *engine.Worktree) error {
	grant, err := readCarried(c.Import, grants.ReadGrant)
	if err != nil {
		return c.failed(in, err)
	}
	imported, err := w.Own(own.Key{}).ImportGrant(in.ctx, grant)
	if err != nil {
		return c.failed(in, err)
	}
	if imported.Decision.Outcome != policies.Allow {
		in.err.Refused("uah approve --import", imported.Decision, "")
		if c.json() {
			return refusedIf(true, in.out.JSON(term.GrantRefused{Refused: slices.Concat(imported.Decision.Deny, imported.Decision.Ask)}))
		}
		return term.Refused
	}
	if !c.json() {
		in.out.Request(imported.Request, imported.Text)
	}
	return c.print(in, term.RequestAnswer{Request: imported.Request, Text: imported.Text, Grant: &imported.Grant, Waits: imported.Decision.Ask})
}
