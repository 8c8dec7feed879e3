// Package sign holds the keys that sign evidence and approvals, and is the one
// package that calls Sigstore's libraries.
//
// Keys are in cosign's format, so either program can use the other's.
package sign

import (
	"bytes"
	"context"
	"crypto"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"

	"github.com/universal-agent-harness/uah/internal/pemtext"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

const (
	// PasswordVariable names the environment variable that holds a key's password, as it does for cosign.
	PasswordVariable = "COSIGN_PASSWORD"

	envScheme   = "env://"
	maxKeyBytes = 64 << 10
)

// Prompt asks a person for a password. It is nil when there is nobody to ask.
type Prompt func(question string) ([]byte, error)

// Key is a private key, wherever it is kept.
type Key struct {
	Public PublicKey
	// Protected is false for a key that anyone who can read its file or variable can sign with.
	Protected bool

	sign func(ctx context.Context, message []byte) ([]byte, error)
}

// Sign returns a signature that [PublicKey.Verify] accepts.
func (k *Key) Sign(ctx context.Context, message []byte) ([]byte, error) {
	signed, err := k.sign(ctx, message)
	if err == nil && k.Public.Verify(message, signed) != nil {
		err = errors.New("the signature that came back does not verify with that key's public half")
	}
	if err != nil {
		return nil, fmt.Errorf("sign with the key %s: %w", k.Public.Fingerprint(), err)
	}
	return signed, nil
}

// Open returns the private key that ref names: a file in cosign's, PEM or OpenSSH
// format, env://VARIABLE, a KMS URI, or the public half of a key in ssh-agent.
func Open(ctx context.Context, ref string, prompt Prompt) (*Key, error) {
	key, err := open(ctx, ref, prompt)
	if err != nil {
		return nil, fmt.Errorf("open the key %s: %w", displayName(ref), err)
	}
	return key, nil
}

func open(ctx context.Context, ref string, prompt Prompt) (*Key, error) {
	if isKMS(ref) {
		return openKMS(ctx, ref)
	}
	text, err := readKeyText(ref)
	if err != nil {
		return nil, err
	}
	block, _ := pem.Decode(text)
	switch {
	case block != nil && block.Type == "OPENSSH PRIVATE KEY":
		return openSSH(text, ref, prompt)
	case block != nil && strings.HasSuffix(block.Type, "PRIVATE KEY"):
		return openPEM(text, ref, prompt)
	case block == nil && isKeyText(string(text)):
		return nil, errDamagedPEM
	}
	public, err := parsePublicKey(text)
	if err != nil {
		return nil, errors.New("it is not a private key\nnext: uah key generate PREFIX")
	}
	if !public.isSSH() {
		return nil, errors.New("it is a public key, and signing needs the private one, which usually ends in .key")
	}
	return FromAgent(public)
}

func openPEM(text []byte, ref string, prompt Prompt) (*Key, error) {
	var private crypto.PrivateKey
	protected, err := unlock(ref, prompt, func(password []byte) (err error) {
		private, err = cryptoutils.UnmarshalPEMToPrivateKey(text, cryptoutils.StaticPasswordFunc(password))
		return err
	})
	if err != nil {
		return nil, err
	}
	signer, err := signature.LoadDefaultSigner(private)
	if err != nil {
		return nil, err
	}
	return newKey(context.Background(), signer, protected && bytes.Contains(text, []byte("ENCRYPTED")))
}

func newKey(ctx context.Context, signer signature.Signer, protected bool) (*Key, error) {
	raw, err := signer.PublicKey(options.WithContext(ctx))
	if err != nil {
		return nil, err
	}
	public, err := newPublicKey(raw)
	if err != nil {
		return nil, err
	}
	return &Key{public, protected, func(ctx context.Context, message []byte) ([]byte, error) {
		return signer.SignMessage(bytes.NewReader(message), options.WithContext(ctx))
	}}, nil
}

// unlock tries the password from the environment, then none, and only then asks.
// It reports whether the one that worked was a real password.
func unlock(ref string, prompt Prompt, try func(password []byte) error) (protected bool, err error) {
	given := os.Getenv(PasswordVariable)
	if given != "" && try([]byte(given)) == nil {
		return true, nil
	}
	// A secret that was stored from a file or with echo ends in a line break.
	if trimmed := strings.TrimRight(given, "\r\n"); trimmed != given && trimmed != "" && try([]byte(trimmed)) == nil {
		return true, nil
	}
	if err = try([]byte{}); err == nil {
		return false, nil
	}
	switch {
	case given != "":
		return false, fmt.Errorf("the password in %s does not open it (%w)", PasswordVariable, err)
	case prompt == nil:
		return false, fmt.Errorf("it needs a password (%w)\nnext: set %s, or run this in a terminal", err, PasswordVariable)
	}
	typed, err := prompt("Password for " + displayName(ref) + ": ")
	if err != nil {
		return false, err
	}
	if err := try(typed); err != nil {
		return false, fmt.Errorf("that password does not open it (%w)", err)
	}
	return true, nil
}

func isKeyText(ref string) bool { return strings.Contains(ref, "-----BEGIN") }

// displayName keeps a key that was pasted in place of its name out of messages.
func displayName(ref string) string {
	if isKeyText(ref) {
		return "given on the command line"
	}
	return ref
}

func readKeyText(ref string) ([]byte, error) {
	if isKeyText(ref) {
		return nil, errors.New("that is a key's text: name its file, or put it in a variable and give env://VARIABLE")
	}
	if name, ok := strings.CutPrefix(ref, envScheme); ok {
		if os.Getenv(name) == "" {
			return nil, fmt.Errorf("the variable %s is empty or not set", name)
		}
		return cleanText([]byte(os.Getenv(name))), nil
	}
	text, err := readAtMost(ref, maxKeyBytes)
	return cleanText(text), err
}

// readAtMost leaves it to the caller to name the file, which may be a pipe.
func readAtMost(name string, limit int) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err == nil && len(text) > limit {
		return nil, fmt.Errorf("it is %w of %d KiB", errTooLarge, limit>>10)
	}
	return text, err
}

var errTooLarge = errors.New("larger than the limit")

// cleanText undoes what editors, YAML files and secret stores do to a key.
func cleanText(text []byte) []byte { return pemtext.Clean(sdk.Text(text)) }

// errDamagedPEM is for a text that starts as PEM and does not decode.
var errDamagedPEM = errors.New("its PEM is damaged: the END line is missing, or a line between was cut or changed")
