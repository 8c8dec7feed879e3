package sign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	sigstore "github.com/sigstore/sigstore-go/pkg/sign"
	"github.com/sigstore/sigstore-go/pkg/verify"
)

// Trust is whose signatures count. The zero value accepts none.
type Trust struct {
	Keys []TrustedKey
	// Identity, or a pattern that matches all of one, and Issuer accept a keyless signature. They need Root.
	Identity, IdentityPattern, Issuer string
	// Root also vouches for the time of a key's signature.
	Root *Root
}

// TrustedKey is a key, its owner, and when it may sign. A zero time sets no bound.
type TrustedKey struct {
	Key         PublicKey
	Owner       string
	From, Until time.Time
}

// Covers reports whether the key was in use at that time.
func (k TrustedKey) Covers(at time.Time) bool {
	return !at.Before(k.From) && (k.Until.IsZero() || !at.After(k.Until))
}

// Signatory is who signed: a key, by its fingerprint, or an identity.
type Signatory struct {
	Key      string `json:"key,omitempty"`
	Owner    string `json:"owner,omitempty"`
	Identity string `json:"identity,omitempty"`
	Issuer   string `json:"issuer,omitempty"`
	// Witnessed is when a timestamp authority or a log in the trusted root saw the signature.
	Witnessed time.Time `json:"witnessed,omitzero"`
}

func (s Signatory) String() string {
	switch {
	case s.Identity != "":
		return s.Identity + ", vouched for by " + s.Issuer
	case s.Owner != "":
		return fmt.Sprintf("%s, with the key %.23s", s.Owner, s.Key)
	}
	return fmt.Sprintf("the key %.23s", s.Key)
}

// Verify checks the signature, offline. A key's dates are held against the time that
// a witness gives or, if there is none, against stated: the signer's own word.
func (a *Attestation) Verify(trust Trust, stated time.Time) (Signatory, error) {
	if a.Claimed.Key == "" {
		return a.verifyCertificate(trust)
	}
	known := slices.DeleteFunc(slices.Clone(trust.Keys), func(k TrustedKey) bool {
		return k.Key.der == nil || k.Key.hint() != a.bundle.GetVerificationMaterial().GetPublicKey().GetHint()
	})
	if len(known) == 0 {
		return Signatory{}, fmt.Errorf("the signature names %s, which is not one that you trust", a.Claimed)
	}
	if err := a.signedBy(known[0].Key); err != nil {
		return Signatory{}, err
	}
	witnessed, err := a.timestamp(trust.Root)
	if err != nil {
		return Signatory{}, err
	}
	at := cmp.Or(witnessed, stated)
	for _, key := range known {
		if key.Covers(at) {
			return Signatory{Key: a.Claimed.Key, Owner: key.Owner, Witnessed: witnessed}, nil
		}
	}
	return Signatory{}, fmt.Errorf("it was signed on %s, outside the dates for which you trust %s", at.UTC().Format(time.DateOnly), a.Claimed)
}

func (a *Attestation) signedBy(key PublicKey) error {
	signed := sigstore.DSSEData{Data: a.Statement, PayloadType: payloadType}
	if key.Verify(signed.PreAuthEncoding(), a.bundle.GetDsseEnvelope().GetSignatures()[0].GetSig()) != nil {
		return errors.New("the signature does not match the statement")
	}
	return nil
}

// verifyUnderOwnCertificate is as far as a keyless signature can be checked with no trusted root.
func (a *Attestation) verifyUnderOwnCertificate() error {
	content, err := a.bundle.VerificationContent()
	if err != nil {
		return err
	}
	key, err := newPublicKey(content.Certificate().PublicKey)
	if err != nil {
		return err
	}
	return a.signedBy(key)
}

// timestamp is zero when there is none, or no root to check it by.
func (a *Attestation) timestamp(trusted *Root) (time.Time, error) {
	if stamps, err := a.bundle.Timestamps(); err != nil || len(stamps) == 0 || trusted == nil {
		return time.Time{}, err
	}
	verified, err := verify.VerifySignedTimestampWithThreshold(a.bundle, trusted.material, 1)
	if err != nil {
		return time.Time{}, fmt.Errorf("its timestamp does not verify: %w", err)
	}
	return slices.MinFunc(verified, func(a, b *root.Timestamp) int { return a.Time.Compare(b.Time) }).Time.UTC(), nil
}

func (a *Attestation) verifyCertificate(trust Trust) (Signatory, error) {
	if trust.Root == nil || trust.Issuer == "" {
		return Signatory{}, fmt.Errorf("the signature names %s, and you gave no identity to trust", a.Claimed)
	}
	pattern := trust.IdentityPattern
	if pattern != "" {
		pattern = "^(?:" + pattern + ")$"
	}
	identity, err := verify.NewShortCertificateIdentity(trust.Issuer, "", trust.Identity, pattern)
	if err != nil {
		return Signatory{}, err
	}
	// Whatever kind of log the root lists must have seen the signature.
	options := []verify.VerifierOption{verify.WithObserverTimestamps(1), verify.WithoutStatementPredicate()}
	if len(trust.Root.material.RekorLogs()) > 0 {
		options = append(options, verify.WithTransparencyLog(1))
	}
	if len(trust.Root.material.CTLogs()) > 0 {
		options = append(options, verify.WithSignedCertificateTimestamps(1))
	}
	verifier, err := verify.NewVerifier(trust.Root.material, options...)
	if err != nil {
		return Signatory{}, err
	}
	// The caller holds the statement's subjects against the files.
	result, err := verifier.Verify(a.bundle, verify.NewPolicy(verify.WithoutArtifactUnsafe(), verify.WithCertificateIdentity(identity)))
	if _, stranger := errors.AsType[*verify.ErrNoMatchingCertificateIdentity](err); stranger {
		return Signatory{}, fmt.Errorf("it was signed by %s, which is not the identity that you trust", a.Claimed)
	} else if err != nil {
		return Signatory{}, err
	}
	signatory := a.Claimed
	signatory.Witnessed = result.VerifiedTimestamps[0].Timestamp.UTC()
	return signatory, nil
}
