package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// signingFlags are embedded by each command that writes a bundle.
type signingFlags struct {
	Bundle string `group:"Evidence:" placeholder:"FILE" help:"Write signed evidence to FILE, a .tar.gz."`
	Key    string `group:"Evidence:" placeholder:"KEY" help:"Sign with this file, env://VARIABLE or KMS URI. The default is your own evidence key."`

	Keyless       bool   `group:"Evidence:" help:"Sign as the CI job's identity, through Sigstore."`
	IdentityToken string `group:"Evidence:" placeholder:"TOKEN" help:"Sign keyless with this OIDC token, or the file that holds it."`
	SigningConfig string `group:"Evidence:" placeholder:"FILE" help:"Use these Sigstore servers instead of the public ones."`
	TrustedRoot   string `group:"Evidence:" placeholder:"FILE" help:"Verify certificates, log entries and timestamps against this root at once."`
	TimestampURL  string `group:"Evidence:" name:"timestamp-url" placeholder:"URL" help:"Have this RFC 3161 authority timestamp the signature."`
}

// signing opens the key, so that a wrong password is found before any work is done,
// and takes it out of the environment, so that no gate's command inherits it.
func (f signingFlags) signing(in *invocation) (s engine.Signing, err error) {
	defer sign.Withdraw(f.Key)
	s = engine.Signing{File: f.Bundle, UAH: version()}
	if err := checkDestination(f.Bundle); err != nil {
		return s, err
	}
	keyless := f.Keyless || f.IdentityToken != ""
	switch {
	case keyless && f.Key != "":
		err = errors.New("--key and keyless signing exclude each other")
	case keyless:
		s.Signer.Identity, err = sign.FindIdentity(f.IdentityToken)
	case f.Key != "":
		s.Signer.Key, err = sign.Open(in.ctx, f.Key, in.prompt())
	default:
		s.Signer.Key, _, err = in.defaultKey()
	}
	if err != nil {
		return s, err
	}
	if s.Signer.Services, err = f.services(in, keyless); err != nil {
		return s, err
	}
	if f.TimestampURL != "" {
		s.Signer.Services.AddTimestamps(f.TimestampURL)
	}
	return s, s.Signer.Check()
}

func (f signingFlags) services(in *invocation, keyless bool) (_ sign.Services, err error) {
	switch {
	case f.SigningConfig == "" && f.TrustedRoot != "":
		return sign.Services{}, errors.New("--trusted-root goes with the --signing-config of the same servers")
	case f.SigningConfig == "" && keyless:
		return sign.PublicServices(in.ctx)
	case f.SigningConfig == "":
		return sign.Services{}, nil
	}
	var root *sign.Root
	if f.TrustedRoot != "" {
		if root, err = sign.ReadRoot(f.TrustedRoot); err != nil {
			return sign.Services{}, err
		}
	}
	return sign.ReadServices(f.SigningConfig, root)
}

// checkDestination makes the bundle's folder. It refuses to replace anything but an earlier bundle.
func checkDestination(file string) error {
	if file == "" {
		return nil
	}
	if info, err := os.Stat(file); err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && !isGzip(file)) {
		return fmt.Errorf("--bundle would replace %s, which is not a bundle", file)
	}
	return os.MkdirAll(filepath.Dir(file), 0o755)
}

func isGzip(file string) bool {
	in, err := os.Open(file)
	if err != nil {
		return false
	}
	defer in.Close()
	var magic [2]byte
	_, err = in.Read(magic[:])
	return err == nil && magic == [2]byte{0x1f, 0x8b}
}

// defaultKey returns the user's own evidence key, and the file of its public half.
func (in *invocation) defaultKey() (key *sign.Key, public string, err error) {
	prefix, err := sign.DefaultPrefix()
	if err != nil {
		return nil, "", err
	}
	key, made, err := sign.OpenDefault(in.ctx, in.prompt())
	if public = prefix + sign.PublicSuffix; made {
		in.err.Printf("Made an evidence key for you. Give its public half to whoever verifies: %s\n", public)
	}
	return key, public, err
}

// verifyCommand is what to type to verify a bundle that these flags signed.
func (f signingFlags) verifyCommand(bundle string) string {
	command := "uah evidence verify " + bundle
	switch prefix, _ := sign.DefaultPrefix(); {
	case f.Keyless || f.IdentityToken != "":
		return command + " --certificate-identity IDENTITY --certificate-oidc-issuer URL --trusted-root FILE"
	case f.Key == "":
		return command + " --key " + prefix + sign.PublicSuffix
	case filepath.Ext(f.Key) == sign.PrivateSuffix:
		return command + " --key " + f.Key[:len(f.Key)-len(sign.PrivateSuffix)] + sign.PublicSuffix
	}
	return command + " --key PUBLIC_KEY"
}
