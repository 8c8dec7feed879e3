package policies

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/util"

	"github.com/universal-agent-harness/uah/internal/pemtext"
)

// keyID is the name that OPA gives a key unless told otherwise.
const keyID = "default"

// BundleSigner signs a bundle with a key that may be out of reach, as in a KMS.
type BundleSigner struct {
	// PublicKey is PEM.
	PublicKey string
	// Sign returns a signature as sigstore makes them: with the key's own hash, and in ASN.1 for ECDSA.
	Sign func(message []byte) ([]byte, error)
}

// bundleKey is the public key that signs a bundle.
type bundleKey struct {
	pem string
	// algorithms are the JWT algorithms that such a key can have. A token only picks among
	// them, so that it cannot have a public key taken for a shared secret.
	algorithms []string
	// numberSize is the length in bytes of each half of an ECDSA signature, and 0 for other keys.
	numberSize int
}

var curveAlgorithms = map[string]string{"P-256": "ES256", "P-384": "ES384", "P-521": "ES512"}

// readBundleKey reads the public forms that OPA does: PKIX, PKCS #1 and a certificate.
func readBundleKey(text string) (bundleKey, error) {
	key := bundleKey{pem: string(pemtext.Clean([]byte(text)))}
	var public any
	// A key that does not parse is refused below.
	switch block, _ := pem.Decode([]byte(key.pem)); {
	case block == nil:
	case block.Type == "PUBLIC KEY":
		public, _ = x509.ParsePKIXPublicKey(block.Bytes)
	case block.Type == "RSA PUBLIC KEY":
		if parsed, err := x509.ParsePKCS1PublicKey(block.Bytes); err == nil {
			public = parsed
		}
	case block.Type == "CERTIFICATE":
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			public = certificate.PublicKey
		}
	}
	switch public := public.(type) {
	case *rsa.PublicKey:
		key.algorithms = []string{"RS256", "PS256", "RS512", "PS512", "RS384", "PS384"}
	case ed25519.PublicKey:
		key.algorithms = []string{"EdDSA"}
	case *ecdsa.PublicKey:
		if algorithm, known := curveAlgorithms[public.Params().Name]; known {
			key.algorithms, key.numberSize = []string{algorithm}, (public.Params().BitSize+7)/8
		}
	}
	if key.algorithms == nil {
		return key, errors.New("a policy bundle's key is an ECDSA, RSA or Ed25519 public key, or a certificate, in PEM")
	}
	return key, nil
}

// verify checks the token, and returns the configuration under which OPA's reader accepts it.
func (k bundleKey) verify(signatures bundle.SignaturesConfig) (*bundle.VerificationConfig, error) {
	if len(signatures.Signatures) == 0 {
		return nil, errors.New("it has no signature")
	}
	var header struct{ Alg string }
	var claims bundle.DecodedSignature
	parts := strings.Split(signatures.Signatures[0], ".")
	if len(parts) != 3 || decodePart(parts[0], &header) != nil || decodePart(parts[1], &claims) != nil {
		return nil, errors.New("its signature is not a JWT")
	}
	if !slices.Contains(k.algorithms, header.Alg) {
		return nil, fmt.Errorf("it is signed with %.20q, and that key signs with %s", header.Alg, strings.Join(k.algorithms, ", "))
	}
	keys := map[string]*bundle.KeyConfig{keyID: {Key: k.pem, Algorithm: header.Alg}}
	config := bundle.NewVerificationConfig(keys, keyID, claims.Scope, nil)
	_, err := bundle.VerifyBundleSignature(signatures, config)
	return config, err
}

func decodePart(part string, into any) error {
	decoded, err := base64.RawURLEncoding.DecodeString(part)
	if err != nil {
		return err
	}
	return json.Unmarshal(decoded, into)
}

// sign returns the content of .signatures.json. OPA's own signer needs a private key in hand.
func (s *BundleSigner) sign(members map[string][]byte) ([]byte, error) {
	key, err := readBundleKey(s.PublicKey)
	if err != nil {
		return nil, err
	}
	claims, err := claimsAbout(members)
	if err != nil {
		return nil, fmt.Errorf("hash the bundle's files: %w", err)
	}
	encode := base64.RawURLEncoding.EncodeToString
	// An RSA key in a KMS is bound to one padding and hash, which only a signature shows.
	for _, algorithm := range key.algorithms {
		token := encode(fmt.Appendf(nil, `{"alg":%q,"kid":%q}`, algorithm, keyID)) + "." + encode(claims)
		signature, err := s.Sign([]byte(token))
		if err != nil {
			return nil, err
		}
		signatures := bundle.SignaturesConfig{Signatures: []string{token + "." + encode(key.forJWT(signature))}}
		if _, err := key.verify(signatures); err == nil {
			return json.Marshal(signatures)
		}
	}
	return nil, fmt.Errorf("the key's signature does not verify as %s", strings.Join(key.algorithms, " or "))
}

// claimsAbout lists each member with its hash. OPA hashes JSON by its value, not its text.
func claimsAbout(members map[string][]byte) ([]byte, error) {
	hasher, err := bundle.NewSignatureHasher(bundle.SHA256)
	if err != nil {
		return nil, err
	}
	var claims struct {
		Files []bundle.FileInfo `json:"files"`
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var content any = members[name]
		if bundle.IsStructuredDoc(name) {
			content = nil
			if err := util.Unmarshal(members[name], &content); err != nil {
				return nil, err
			}
		}
		sum, err := hasher.HashFile(content)
		if err != nil {
			return nil, err
		}
		claims.Files = append(claims.Files, bundle.NewFile(name, hex.EncodeToString(sum), bundle.SHA256.String()))
	}
	return json.Marshal(claims)
}

// forJWT puts the two numbers of an ECDSA signature side by side. Any other signature stays as it is.
func (k bundleKey) forJWT(signature []byte) []byte {
	if k.numberSize == 0 {
		return signature
	}
	var pair struct{ R, S *big.Int }
	if _, err := asn1.Unmarshal(signature, &pair); err != nil || max(pair.R.BitLen(), pair.S.BitLen()) > 8*k.numberSize {
		return signature
	}
	return append(pair.R.FillBytes(make([]byte, k.numberSize)), pair.S.FillBytes(make([]byte, k.numberSize))...)
}
