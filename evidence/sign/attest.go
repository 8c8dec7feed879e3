package sign

import (
	"bytes"
	"context"
	"crypto"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"github.com/sigstore/sigstore/pkg/signature"
	"google.golang.org/protobuf/encoding/protojson"
)

const payloadType = "application/vnd.in-toto+json"

// Signer signs evidence, with a key or with a short-lived certificate for an identity.
type Signer struct {
	// Key is nil for keyless signing.
	Key *Key
	// Identity gives the OIDC token of keyless signing.
	Identity Identity
	// Services are the servers to use. With a key they are optional.
	Services Services
}

// Attest wraps an in-toto statement in a signed Sigstore bundle, and verifies that as its reader will.
func (s Signer) Attest(ctx context.Context, statement []byte) ([]byte, error) {
	options := s.Services.options(ctx)
	pair, err := s.keypair(ctx, &options)
	if err != nil {
		return nil, err
	}
	signed, err := sigstore.Bundle(&sigstore.DSSEData{Data: statement, PayloadType: payloadType}, pair, options)
	if err != nil {
		return nil, fmt.Errorf("sign the evidence: %w", err)
	}
	encoded, err := protojson.Marshal(signed)
	if err != nil {
		return nil, err
	}
	// protojson varies its spacing from build to build, on purpose.
	var compact bytes.Buffer
	if err := json.Compact(&compact, encoded); err != nil {
		return nil, err
	}
	if err := s.verifyOwn(compact.Bytes()); err != nil {
		return nil, fmt.Errorf("the evidence was signed, but would not verify: %w", err)
	}
	return compact.Bytes(), nil
}

// verifyOwn trusts whoever just signed, and checks all the rest that it has the means to.
func (s Signer) verifyOwn(encoded []byte) error {
	attestation, err := ParseAttestation(encoded)
	if err != nil {
		return err
	}
	trust := Trust{Root: s.Services.root, Identity: attestation.Claimed.Identity, Issuer: attestation.Claimed.Issuer}
	if s.Key != nil {
		trust.Keys = []TrustedKey{{Key: s.Key.Public}}
	} else if trust.Root == nil {
		return attestation.verifyUnderOwnCertificate()
	}
	_, err = attestation.Verify(trust, time.Now())
	return err
}

// Check reports what would stop [Signer.Attest], as far as that is known without asking a server.
func (s Signer) Check() error {
	switch {
	case s.Key != nil && s.Key.Public.isSSH():
		return errors.New("an SSH key signs approvals, not evidence, since cosign could not check it\nnext: uah key generate PREFIX")
	case s.Key == nil && s.Identity == nil:
		return errors.New("there is neither a key nor an identity to sign with")
	case s.Key == nil && s.Services.fulcio == "":
		return errors.New("keyless signing needs a certificate authority, and the signing config names none")
	case s.Key == nil && len(s.Services.logs)+len(s.Services.timestamps) == 0:
		return errors.New("keyless signing needs a transparency log or a timestamp authority, and the signing config names neither")
	}
	return nil
}

func (s Signer) keypair(ctx context.Context, options *sigstore.BundleOptions) (sigstore.Keypair, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	if s.Key != nil {
		algorithm, err := signature.GetDefaultAlgorithmDetails(s.Key.Public.key)
		return keypair{s.Key, algorithm}, err
	}
	token, err := s.Identity(ctx)
	if err != nil {
		return nil, fmt.Errorf("get an identity token: %w", err)
	}
	options.CertificateProvider = sigstore.NewFulcio(&sigstore.FulcioOptions{BaseURL: s.Services.fulcio, Retries: retries})
	options.CertificateProviderOptions = &sigstore.CertificateProviderOptions{IDToken: token}
	if s.Services.root != nil {
		options.TrustedRoot = s.Services.root.material // has every log entry and timestamp verified, where a reader needs one
	}
	return sigstore.NewEphemeralKeypair(nil)
}

// keypair presents a [Key] as sigstore-go expects one.
type keypair struct {
	key       *Key
	algorithm signature.AlgorithmDetails
}

func (k keypair) GetHashAlgorithm() protocommon.HashAlgorithm { return k.algorithm.GetProtoHashType() }
func (k keypair) GetHint() []byte                             { return []byte(k.key.Public.hint()) }
func (k keypair) GetPublicKey() crypto.PublicKey              { return k.key.Public.key }
func (k keypair) GetPublicKeyPem() (string, error)            { return k.key.Public.String(), nil }

// GetKeyAlgorithm is asked only for a certificate, which a long-lived key never gets.
func (k keypair) GetKeyAlgorithm() string { return "" }

func (k keypair) GetSigningAlgorithm() protocommon.PublicKeyDetails {
	return k.algorithm.GetSignatureAlgorithm()
}

// SignData gives no digest, since a DSSE envelope holds none.
func (k keypair) SignData(ctx context.Context, data []byte) (signed, digest []byte, err error) {
	signed, err = k.key.Sign(ctx, data)
	return signed, nil, err
}

// hint is how a Sigstore bundle names the key that signed it.
func (p PublicKey) hint() string {
	sum := sha256.Sum256(p.der)
	return base64.StdEncoding.EncodeToString(sum[:])
}
