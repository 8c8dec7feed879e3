package main

import (
	"fmt"
	"os"
	"strings"

	xterm "golang.org/x/term"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

func init() {
	register("key", forAuditors, "Make and inspect signing keys.", &keyCmd{})
}

type keyCmd struct {
	Generate keyGenerateCmd `cmd:"" help:"Write PREFIX.key and PREFIX.pub, in cosign's format."`
	Show     keyShowCmd     `cmd:"" help:"Print a public key and its fingerprint."`
}

type keyGenerateCmd struct {
	Prefix string `arg:"" help:"The files' name, without its ending."`
	formatFlag
}

func (keyGenerateCmd) Help() string {
	return `The password comes from COSIGN_PASSWORD, or is asked for on a terminal. With neither, it is empty.
An existing key is never overwritten.

Example:

  uah key generate ~/keys/release`
}

func (c keyGenerateCmd) Run(in *invocation) error {
	prefix := strings.TrimSuffix(strings.TrimSuffix(c.Prefix, sign.PrivateSuffix), sign.PublicSuffix)
	if prefix == "" || os.IsPathSeparator(prefix[len(prefix)-1]) {
		return fmt.Errorf("%q does not end in a name for the key\nnext: uah key generate %srelease", c.Prefix, prefix)
	}
	public, protected, err := sign.Generate(prefix, in.prompt())
	if err != nil {
		return err
	}
	privateFile, publicFile := prefix+sign.PrivateSuffix, prefix+sign.PublicSuffix
	if c.json() {
		return in.out.JSON(map[string]any{
			"version": 1, "private": privateFile, "public": publicFile, "fingerprint": public.Fingerprint(), "protected": protected,
		})
	}
	in.out.Printf("Wrote %s. Keep it secret, and out of the repository.\n", term.Strong.Of(privateFile))
	in.out.Printf("Wrote %s. Give it to whoever verifies.\n", term.Strong.Of(publicFile))
	in.out.Printf("Fingerprint: %s\n", public.Fingerprint())
	if !protected {
		in.out.Printf("The key has %s, so it can sign evidence but not approvals.\n", term.Notice.Of("no password"))
	}
	return nil
}

type keyShowCmd struct {
	Key string `arg:"" optional:"" help:"A public key's file, env://VARIABLE or a KMS URI. The default is your own evidence key."`
	formatFlag
}

func (c keyShowCmd) Run(in *invocation) error {
	if c.Key == "" {
		var err error
		if _, c.Key, err = in.defaultKey(); err != nil {
			return err
		}
	}
	public, err := sign.ReadPublicKey(in.ctx, c.Key)
	if err != nil {
		return err
	}
	if c.json() {
		return in.out.JSON(map[string]any{"version": 1, "source": c.Key, "key": public, "fingerprint": public.Fingerprint()})
	}
	// Only the key goes to standard output, so that it can be saved as it is.
	in.err.Printf("%s has the fingerprint %s\n", c.Key, public.Fingerprint())
	in.out.Printf("%s\n", term.Lines(strings.TrimSpace(public.String())))
	return nil
}

// prompt asks for passwords without echo. It is nil unless a person is there to answer.
func (in *invocation) prompt() sign.Prompt {
	stdin := int(os.Stdin.Fd())
	if !xterm.IsTerminal(stdin) {
		return nil
	}
	return func(question string) ([]byte, error) {
		state, err := xterm.GetState(stdin)
		if err != nil {
			return nil, err
		}
		in.err.Printf("%s", question)
		defer in.err.Printf("\n")
		var password []byte
		typed := make(chan error, 1)
		go func() {
			var err error
			password, err = xterm.ReadPassword(stdin)
			typed <- err
		}()
		select {
		case err := <-typed:
			return password, err
		case <-in.ctx.Done():
			_ = xterm.Restore(stdin, state) // Ctrl-C must not leave the echo off
			return nil, in.ctx.Err()
		}
	}
}
