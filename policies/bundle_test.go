package policies

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"math/big"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/open-policy-agent/opa/v1/bundle"
)

const noLS = "package uah.tool\n\ndeny contains \"No ls.\" if \"ls\" in input.effects.programs\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var rsaKey = sync.OnceValue(func() *rsa.PrivateKey { return must(rsa.GenerateKey(rand.Reader, 2048)) })

func pemOf(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func publicPEM(key crypto.Signer) string {
	return pemOf("PUBLIC KEY", must(x509.MarshalPKIXPublicKey(key.Public())))
}

// byOPA has OPA's own signer and writer make a bundle of one module.
func byOPA(t *testing.T, b bundle.Bundle, rego string, key crypto.Signer, algorithm, claims string) []byte {
	t.Helper()
	if b.Data == nil {
		b.Data = map[string]any{}
	}
	b.Modules = append(b.Modules, bundle.ModuleFile{URL: "/a.rego", Path: "/a.rego", Raw: []byte(rego)})
	claimsFile := filepath.Join(t.TempDir(), "claims.json")
	must(0, os.WriteFile(claimsFile, []byte(claims), 0o600))
	secret := pemOf("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
	if algorithm == "HS256" {
		secret = publicPEM(key)
	}
	must(0, b.GenerateSignature(bundle.NewSigningConfig(secret, algorithm, claimsFile), "release", false))
	var packed bytes.Buffer
	must(0, bundle.NewWriter(&packed).DisableFormat(true).Write(b))
	return packed.Bytes()
}

// objects reports whether the layer, stored and opened again, refuses ls.
func objects(t *testing.T, layer Layer) bool {
	t.Helper()
	stored := must(Open(New(layer).Bytes())).Layers()[1]
	values := must(stored.Evaluate(t.Context(), "count(data.uah.tool.deny)", json.RawMessage(`{"effects": {"programs": ["ls"]}}`)))
	return stored.Check() == nil && values[0] == json.Number("1")
}

func TestEveryPublicKeyAlgorithmOfOPAIsRead(t *testing.T) {
	curve := func(c elliptic.Curve) crypto.Signer { return must(ecdsa.GenerateKey(c, rand.Reader)) }
	for algorithm, key := range map[string]crypto.Signer{
		"RS256": rsaKey(), "RS384": rsaKey(), "RS512": rsaKey(), "PS256": rsaKey(), "PS384": rsaKey(), "PS512": rsaKey(),
		"ES256": curve(elliptic.P256()), "ES384": curve(elliptic.P384()), "ES512": curve(elliptic.P521()),
		"EdDSA": ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
	} {
		packed := byOPA(t, bundle.Bundle{}, noLS, key, algorithm, "{}")
		if read, err := Unpack(packed, "org", publicPEM(key)); err != nil || !objects(t, read.Layer) {
			t.Errorf("%s: %v", algorithm, err)
		}
		if _, err := Unpack(packed, "org", publicPEM(curve(elliptic.P256()))); err == nil {
			t.Errorf("%s: another key verifies it", algorithm)
		}
	}
}

func TestAPublicKeyIsNeverTakenForASharedSecret(t *testing.T) {
	_, err := Unpack(byOPA(t, bundle.Bundle{}, noLS, rsaKey(), "HS256", "{}"), "org", publicPEM(rsaKey()))
	if err == nil || !strings.Contains(err.Error(), `signed with "HS256"`) {
		t.Errorf("got %v", err)
	}
}

func TestAKeyIsReadInEachOfItsForms(t *testing.T) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	packed := byOPA(t, bundle.Bundle{}, noLS, rsaKey(), "RS256", "{}")
	for _, form := range []string{
		pemOf("RSA PUBLIC KEY", x509.MarshalPKCS1PublicKey(&rsaKey().PublicKey)),
		pemOf("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, rsaKey().Public(), rsaKey()))),
		strings.ReplaceAll(publicPEM(rsaKey()), "\n", " "),
	} {
		if _, err := Unpack(packed, "org", form); err != nil {
			t.Errorf("%.30s: %v", form, err)
		}
	}
}

func TestASignaturesScopeIsHandedOn(t *testing.T) {
	read, err := Unpack(byOPA(t, bundle.Bundle{}, noLS, rsaKey(), "RS256", `{"scope": "write", "iss": "org"}`), "org", publicPEM(rsaKey()))
	if err != nil || read.Scope != "write" {
		t.Errorf("got %q, %v", read.Scope, err)
	}
}

func TestTheManifestSaysWhichRegoEachFileIsIn(t *testing.T) {
	const old = `package uah.tool
		import future.keywords.in
		deny[message] { "ls" in input.effects.programs; re_match("^l", "ls"); message := data.lib.message }`
	library := func(text string) []bundle.ModuleFile {
		return []bundle.ModuleFile{{URL: "/lib.rego", Path: "/lib.rego", Raw: []byte("package lib\n" + text)}}
	}
	for name, b := range map[string]bundle.Bundle{
		"all":      {Manifest: bundle.Manifest{RegoVersion: new(0)}, Modules: library(`message = "No." { true }`)},
		"one file": {Manifest: bundle.Manifest{RegoVersion: new(1), FileRegoVersions: map[string]int{"/a.*": 0}}, Modules: library(`message := "No." if true`)},
	} {
		read, err := Unpack(byOPA(t, b, old, rsaKey(), "RS256", "{}"), "org", publicPEM(rsaKey()))
		if err != nil || !objects(t, read.Layer) {
			t.Fatalf("%s: %v", name, err)
		}
		signer := signerOf(rsaKey(), crypto.SHA256)
		if again, err := Unpack(must(read.Pack(signer)), "org", signer.PublicKey); err != nil || !objects(t, again.Layer) {
			t.Errorf("%s, packed again: %v", name, err)
		}
	}
	_, err := Unpack(byOPA(t, bundle.Bundle{}, old, rsaKey(), "RS256", "{}"), "org", publicPEM(rsaKey()))
	if err == nil || !strings.Contains(err.Error(), "rego_version 0") {
		t.Errorf("with no version: %v", err)
	}
}

func TestAnotherBuildersDataCalledBuiltinIsKept(t *testing.T) {
	const rule = "package uah.tool\n\ndeny contains \"No.\" if data.builtin[_] in input.effects.programs"
	packed := byOPA(t, bundle.Bundle{Data: map[string]any{"builtin": []any{"ls"}}}, rule, rsaKey(), "RS256", "{}")
	if read, err := Unpack(packed, "org", publicPEM(rsaKey())); err != nil || !objects(t, read.Layer) {
		t.Errorf("got %v", err)
	}
}

// signerOf signs as a KMS does whose key is bound to these options.
func signerOf(key crypto.Signer, options crypto.SignerOpts) *BundleSigner {
	return &BundleSigner{PublicKey: publicPEM(key), Sign: func(message []byte) ([]byte, error) {
		return crypto.SignMessage(key, rand.Reader, message, options)
	}}
}

func TestABundleIsSignedInWhicheverSchemeItsKeyHas(t *testing.T) {
	b := Bundle{Layer: Layer{Files: map[string]string{"NO-LS.REGO": noLS}}, Plugins: map[string][]byte{"any": []byte("wasm")}}
	for name, signer := range map[string]*BundleSigner{
		"PS256": signerOf(rsaKey(), &rsa.PSSOptions{Hash: crypto.SHA256, SaltLength: rsa.PSSSaltLengthEqualsHash}),
		"RS512": signerOf(rsaKey(), crypto.SHA512),
		"ES384": signerOf(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), crypto.SHA384),
		"ES512": signerOf(must(ecdsa.GenerateKey(elliptic.P521(), rand.Reader)), crypto.SHA512),
	} {
		read, err := Unpack(must(b.Pack(signer)), "org", signer.PublicKey)
		if err != nil || !objects(t, read.Layer) || len(read.Plugins) != 1 {
			t.Errorf("%s: %v", name, err)
		}
	}
	mismatched := signerOf(must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)), crypto.SHA256)
	if _, err := b.Pack(mismatched); err == nil || !strings.Contains(err.Error(), "does not verify as ES384") {
		t.Errorf("got %v", err)
	}
}

func TestABundleClaimsOnlyWhatItFills(t *testing.T) {
	packed := must(Bundle{Layer: Layer{Files: map[string]string{
		"a.rego":               noLS,
		"lib.rego":             "package lib.shell",
		"inner.rego":           "package lib.shell.words",
		"data.json":            `{"owners": {"a": 1}}`,
		"org/banned/data.yaml": "- ls",
	}}}.Pack(nil))
	read := must(bundle.NewReader(bytes.NewReader(packed)).Read())
	if want := []string{"builtin", "lib/shell", "org/banned", "owners", "uah"}; !slices.Equal(*read.Manifest.Roots, want) {
		t.Errorf("got %q", *read.Manifest.Roots)
	}
}

func TestWhatAReaderWouldDropIsNotPacked(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"data.builtin":         {"builtin/data.json": "[1]"},
		"rename the folder":    {"uah-builtin/a.rego": noLS},
		"would both be":        {"a.rego": noLS, "a.REGO": noLS},
		"makes deny an object": {"a.rego": "package uah.tool\ndeny[m] if m := \"No.\""},
	} {
		if _, err := (Bundle{Layer: Layer{Files: files}}).Pack(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
