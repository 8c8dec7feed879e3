package main

import (
	"fmt"
	"os"
	"strings"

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
	return c.print(in, term.KeyPair{
		Private:     prefix + sign.PrivateSuffix,
		Public:      prefix + sign.PublicSuffix,
		Fingerprint: public.Fingerprint(),
		Protected:   protected,
	})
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
	c.remark(in, "%s has the fingerprint %s\n", c.Key, public.Fingerprint())
	return c.print(in, term.PublicKey{Source: c.Key, Key: public, Fingerprint: public.Fingerprint()})
}
