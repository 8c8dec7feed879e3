package sign

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"google.golang.org/protobuf/encoding/protojson"
)

const mediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"

// Attestation is a Sigstore bundle that holds an in-toto statement.
type Attestation struct {
	// Statement and Claimed are anybody's word until [Attestation.Verify] accepts them.
	Statement []byte
	Claimed   Signatory

	bundle *bundle.Bundle
}

// ParseAttestation reads what [Signer.Attest] or cosign wrote.
func ParseAttestation(encoded []byte) (*Attestation, error) {
	var raw protobundle.Bundle
	if err := protojson.Unmarshal(encoded, &raw); err != nil {
		return nil, fmt.Errorf("it is not a Sigstore bundle: %w", err)
	}
	envelope := raw.GetDsseEnvelope()
	switch {
	case raw.GetMediaType() != mediaType:
		return nil, fmt.Errorf("its media type is %q, and this uah knows %q", raw.GetMediaType(), mediaType)
	case envelope.GetPayloadType() != payloadType || len(envelope.GetSignatures()) != 1:
		return nil, errors.New("it is not an in-toto statement with one signature")
	case !isCanonical(encoded, &raw):
		return nil, errors.New("it was changed outside its signed part")
	}
	parsed, err := bundle.NewBundle(&raw)
	if err != nil {
		return nil, err
	}
	a := &Attestation{Statement: envelope.GetPayload(), bundle: parsed}
	a.Claimed, err = claimedSignatory(parsed)
	return a, err
}

// isCanonical refuses other spellings of the same content, such as base64's spare
// bits, so that no changed byte goes unnoticed.
func isCanonical(encoded []byte, parsed *protobundle.Bundle) bool {
	again, err := protojson.Marshal(parsed)
	var written, canonical any
	return err == nil && len(bytes.TrimSpace(encoded)) == len(encoded) &&
		json.Unmarshal(encoded, &written) == nil && json.Unmarshal(again, &canonical) == nil &&
		reflect.DeepEqual(written, canonical)
}

func claimedSignatory(b *bundle.Bundle) (Signatory, error) {
	content, err := b.VerificationContent()
	if err != nil {
		return Signatory{}, err
	}
	if leaf := content.Certificate(); leaf != nil {
		summary, err := certificate.SummarizeCertificate(leaf)
		return Signatory{Identity: summary.SubjectAlternativeName, Issuer: summary.Issuer}, err
	}
	sum, err := base64.StdEncoding.Strict().DecodeString(content.PublicKey().Hint())
	if err != nil {
		return Signatory{}, errors.New("its key hint is not a digest")
	}
	return Signatory{Key: fmt.Sprintf("sha256:%x", sum)}, nil
}
