package policies

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"
)

// keyID is the name that OPA gives a key unless told otherwise.
const keyID = "default"

// BundleSigner signs a bundle with a key that may be out of reach, as in a KMS.
type BundleSigner struct {
	// PublicKey is PEM.
	PublicKey string
	// Sign returns a signature as sigstore makes them: SHA-256, and ASN.1 for ECDSA.
	Sign func(message []byte) ([]byte, error)
}

// algorithmOf lets the key, never the token, choose the algorithm.
func algorithmOf(publicKey string) (string, error) {
	var key any
	if block, _ := pem.Decode([]byte(publicKey)); block != nil {
		key, _ = x509.ParsePKIXPublicKey(block.Bytes) // any other kind is refused below
	}
	switch key := key.(type) {
	case *rsa.PublicKey:
		return "RS256", nil
	case ed25519.PublicKey:
		return "EdDSA", nil
	case *ecdsa.PublicKey:
		if key.Curve == elliptic.P256() {
			return "ES256", nil
		}
	}
	return "", errors.New("a policy bundle's key is an ECDSA P-256, RSA or Ed25519 public key in PEM")
}

func verificationFor(publicKey string) (*bundle.VerificationConfig, error) {
	algorithm, err := algorithmOf(publicKey)
	return bundle.NewVerificationConfig(map[string]*bundle.KeyConfig{keyID: {Key: publicKey, Algorithm: algorithm}}, keyID, "", nil), err
}

func (s *BundleSigner) sign(b *bundle.Bundle) error {
	algorithm, err := algorithmOf(s.PublicKey)
	if err != nil {
		return err
	}
	// OPA signs only with a private key in hand. It lists and hashes the files under
	// a throwaway secret, and that token's claims are then signed with the real key.
	if err := b.GenerateSignature(bundle.NewSigningConfig(strings.Repeat("x", 32), "HS256", ""), keyID, false); err != nil {
		return fmt.Errorf("hash the bundle's files: %w", err)
	}
	encode := base64.RawURLEncoding.EncodeToString
	token := encode(fmt.Appendf(nil, `{"alg":%q,"kid":%q}`, algorithm, keyID)) + "." + strings.Split(b.Signatures.Signatures[0], ".")[1]
	signature, err := s.Sign([]byte(token))
	if err != nil {
		return err
	}
	if algorithm == "ES256" { // a JWT wants the two numbers side by side
		var pair struct{ R, S *big.Int }
		if _, err := asn1.Unmarshal(signature, &pair); err != nil || pair.R.BitLen() > 256 || pair.S.BitLen() > 256 {
			return errors.New("the signer did not return an ECDSA P-256 signature")
		}
		signature = append(pair.R.FillBytes(make([]byte, 32)), pair.S.FillBytes(make([]byte, 32))...)
	}
	b.Signatures.Signatures = []string{token + "." + encode(signature)}
	return nil
}
