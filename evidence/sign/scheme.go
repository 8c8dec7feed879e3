package sign

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"

	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

// verifyPlain checks a signature in the key's usual scheme, and then in the others that a KMS may bind such a key to.
func (p PublicKey) verifyPlain(message, signed []byte) error {
	check := func(verifier signature.Verifier) error {
		return verifier.VerifySignature(bytes.NewReader(signed), bytes.NewReader(message))
	}
	usual, err := signature.LoadDefaultVerifier(p.key)
	if err != nil {
		return err
	}
	mismatch := check(usual)
	if mismatch == nil {
		return nil
	}
	for _, scheme := range otherSchemes(p.key) {
		if verifier, err := signature.LoadVerifierWithOpts(p.key, scheme...); err == nil && check(verifier) == nil {
			return nil
		}
	}
	return mismatch
}

// otherSchemes lists the paddings and hashes that a public key leaves open.
func otherSchemes(key crypto.PublicKey) (schemes [][]signature.LoadOption) {
	switch key.(type) {
	case *rsa.PublicKey:
		for _, hash := range []crypto.Hash{crypto.SHA256, crypto.SHA384, crypto.SHA512} {
			pss := options.WithRSAPSS(&rsa.PSSOptions{Hash: hash, SaltLength: rsa.PSSSaltLengthAuto})
			schemes = append(schemes, []signature.LoadOption{options.WithHash(hash), pss}, []signature.LoadOption{options.WithHash(hash)})
		}
	case *ecdsa.PublicKey:
		// Release 1 asked a KMS for SHA-256 whatever the curve.
		schemes = append(schemes, []signature.LoadOption{options.WithHash(crypto.SHA256)})
	case ed25519.PublicKey:
		schemes = append(schemes, []signature.LoadOption{options.WithED25519ph()})
	}
	return schemes
}
