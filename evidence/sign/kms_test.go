package sign

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/kms"
	"github.com/sigstore/sigstore/pkg/signature/kms/cliplugin/handler"
	"github.com/sigstore/sigstore/pkg/signature/options"
)

// fileKMS is a KMS plugin whose keys are files. The test binary is that plugin when run under its name.
// A key's URI may end in ?pss, in ?sha512 for a key that is bound to that hash, or in ?broken.
type fileKMS struct {
	kms.SignerVerifier
	key    signature.SignerVerifier
	broken bool
}

func (f fileKMS) PublicKey(o ...signature.PublicKeyOption) (crypto.PublicKey, error) {
	return f.key.PublicKey(o...)
}

func (f fileKMS) SignMessage(message io.Reader, _ ...signature.SignOption) ([]byte, error) {
	if f.broken {
		message = strings.NewReader("something else")
	}
	return f.key.SignMessage(message)
}

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != "sigstore-kms-file" {
		os.Exit(m.Run())
	}
	args := must(handler.GetPluginArgs(os.Args))
	uri, hash := must(url.Parse(args.InitOptions.KeyResourceID)), args.InitOptions.HashFunc
	if uri.Query().Has("sha512") {
		hash = crypto.SHA512
	}
	scheme := []signature.LoadOption{options.WithHash(hash)}
	if uri.Query().Has("pss") {
		scheme = append(scheme, options.WithRSAPSS(&rsa.PSSOptions{Hash: hash, SaltLength: rsa.PSSSaltLengthEqualsHash}))
	}
	key := must(signature.LoadSignerVerifierFromPEMFileWithOpts(uri.Path, nil, scheme...))
	must(handler.Dispatch(os.Stdout, os.Stdin, args, fileKMS{key: key, broken: uri.Query().Has("broken")}))
}

func installPlugin(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	must(0, os.Symlink(must(os.Executable()), filepath.Join(dir, "sigstore-kms-file")))
}

func uriOf(t *testing.T, private crypto.PrivateKey) string {
	return "file://" + save(t, must(cryptoutils.MarshalPrivateKeyToPEM(private)))
}

func TestAMissingPluginIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := Open(t.Context(), "file:///key", nil); err == nil || !strings.Contains(err.Error(), "sigstore-kms-file, is not on PATH") {
		t.Errorf("got %v", err)
	}
}

func TestAKMSKeyOfAnySchemeSignsEvidenceThatVerifies(t *testing.T) {
	installPlugin(t)
	curve := func(c elliptic.Curve) string { return uriOf(t, must(ecdsa.GenerateKey(c, rand.Reader))) }
	rsaKey := uriOf(t, must(rsa.GenerateKey(rand.Reader, 2048)))
	for name, uri := range map[string]string{
		"P-256": curve(elliptic.P256()), "P-384": curve(elliptic.P384()), "P-521": curve(elliptic.P521()),
		"RSA": rsaKey, "RSA-PSS": rsaKey + "?pss", "RSA-PSS with SHA-512": rsaKey + "?pss&sha512",
	} {
		key := must(Open(t.Context(), uri, nil))
		attestation := must(ParseAttestation(must(Signer{Key: key}.Attest(t.Context(), []byte("{}")))))
		trust := Trust{Keys: []TrustedKey{{Key: must(ParsePublicKey(key.Public.String()))}}}
		if signer, err := attestation.Verify(trust, time.Now()); err != nil || signer.Key != key.Public.Fingerprint() {
			t.Errorf("%s: got %v, %v", name, signer, err)
		}
		if attestation.Statement = []byte("[]"); attestation.signedBy(key.Public) == nil {
			t.Errorf("%s: another statement verifies", name)
		}
	}
}

// Stock cosign knows only a curve's own hash.
func TestAP384KeyInAKMSSignsWithSHA384(t *testing.T) {
	installPlugin(t)
	private := must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader))
	signed := must(must(Open(t.Context(), uriOf(t, private), nil)).Sign(t.Context(), []byte("yes")))
	usual := must(signature.LoadDefaultVerifier(private.Public()))
	if err := usual.VerifySignature(strings.NewReader(string(signed)), strings.NewReader("yes")); err != nil {
		t.Error(err)
	}
	asInRelease1 := must(crypto.SignMessage(private, rand.Reader, []byte("yes"), crypto.SHA256))
	if err := must(newPublicKey(private.Public())).Verify([]byte("yes"), asInRelease1); err != nil {
		t.Errorf("with SHA-256: %v", err)
	}
}

func TestASignatureThatDoesNotVerifyIsNeverHandedOn(t *testing.T) {
	installPlugin(t)
	file, _ := plainKey(t)
	_, err := Signer{Key: must(Open(t.Context(), "file://"+file+"?broken", nil))}.Attest(t.Context(), []byte("{}"))
	if err == nil || !strings.Contains(err.Error(), "does not verify") {
		t.Errorf("got %v", err)
	}
}
