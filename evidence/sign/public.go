package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"golang.org/x/crypto/ssh"
)

// PublicKey checks signatures. The zero value accepts none.
//
// Its text form, which JSON uses too, is PEM or, for an SSH key, a line of authorized_keys.
type PublicKey struct {
	// key and der are nil for an SSH key in a hardware token, which has no other form.
	key crypto.PublicKey
	der []byte
	ssh ssh.PublicKey
}

// ReadPublicKey returns the public key that ref names: a file, env://VARIABLE or a KMS URI.
func ReadPublicKey(ctx context.Context, ref string) (PublicKey, error) {
	if isKMS(ref) {
		key, err := Open(ctx, ref, nil)
		if err != nil {
			return PublicKey{}, err
		}
		return key.Public, nil
	}
	var public PublicKey
	text, err := readKeyText(ref)
	if err == nil {
		public, err = parsePublicKey(text)
	}
	if err != nil {
		return PublicKey{}, fmt.Errorf("read the public key %s: %w", displayName(ref), err)
	}
	return public, nil
}

// ParsePublicKey reads a key's text form.
func ParsePublicKey(text string) (PublicKey, error) { return parsePublicKey(cleanText([]byte(text))) }

func parsePublicKey(text []byte) (PublicKey, error) {
	block, rest := pem.Decode(text)
	if block == nil && isKeyText(string(text)) {
		return PublicKey{}, errDamagedPEM
	}
	if block == nil {
		parsed, _, _, _, err := ssh.ParseAuthorizedKey(text)
		if err != nil {
			return PublicKey{}, errors.New("it is neither a PEM nor an SSH public key")
		}
		return sshPublicKey(parsed), nil
	}
	if strings.HasSuffix(block.Type, "PRIVATE KEY") {
		return PublicKey{}, errors.New("it is a private key: give its public half, which usually ends in .pub")
	}
	if another, _ := pem.Decode(rest); another != nil {
		return PublicKey{}, errors.New("it holds several keys: give each its own file")
	}
	key, err := cryptoutils.UnmarshalPEMToPublicKey(text)
	if err != nil {
		return PublicKey{}, err
	}
	return newPublicKey(key)
}

func newPublicKey(key crypto.PublicKey) (PublicKey, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	if err != nil {
		return PublicKey{}, err
	}
	return PublicKey{key: key, der: der}, nil
}

// Fingerprint is the SHA-256 of the DER key or, for an SSH key, what ssh-keygen -l prints.
func (p PublicKey) Fingerprint() string {
	if p.isSSH() {
		return ssh.FingerprintSHA256(p.ssh)
	}
	sum := sha256.Sum256(p.der)
	return "sha256:" + hex.EncodeToString(sum[:])
}

// Equal reports whether both are the same key, in whichever form.
func (p PublicKey) Equal(other PublicKey) bool {
	if p.der == nil && p.isSSH() && other.isSSH() {
		return bytes.Equal(p.ssh.Marshal(), other.ssh.Marshal())
	}
	return p.der != nil && bytes.Equal(p.der, other.der)
}

// Verify checks a signature that [Key.Sign] made.
func (p PublicKey) Verify(message, signed []byte) error {
	if bytes.HasPrefix(signed, []byte(sshMagic)) {
		return p.verifySSH(message, signed)
	}
	return p.verifyPlain(message, signed)
}

func (p PublicKey) String() string {
	if p.isSSH() {
		return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(p.ssh)))
	}
	return string(cryptoutils.PEMEncode(cryptoutils.PublicKeyPEMType, p.der))
}

// MarshalText writes the text form.
func (p PublicKey) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads the text form.
func (p *PublicKey) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePublicKey(string(text))
	return err
}

func (p PublicKey) isSSH() bool { return p.ssh != nil }
