package sign

import (
	"context"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func save(t *testing.T, content []byte) string {
	file := filepath.Join(t.TempDir(), "key")
	return must(file, os.WriteFile(file, content, 0o600))
}

func plainKey(t *testing.T) (file string, public PublicKey) {
	private, text, _ := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), nil)
	return save(t, private), must(ParsePublicKey(string(text)))
}

func signsFor(t *testing.T, key *Key, public PublicKey) {
	t.Helper()
	signed := must(key.Sign(t.Context(), []byte("yes")))
	if err := public.Verify([]byte("yes"), signed); err != nil || !key.Public.Equal(public) {
		t.Errorf("it is not that key's signature: %v", err)
	}
	if public.Verify([]byte("no"), signed) == nil || (PublicKey{}).Verify([]byte("yes"), signed) == nil {
		t.Error("another message, or no key at all, verifies")
	}
}

func TestAPasswordIsAskedForTwiceAndThenNeeded(t *testing.T) {
	t.Setenv(PasswordVariable, "")
	os.Unsetenv(PasswordVariable)
	prefix, asked := filepath.Join(t.TempDir(), "k"), 0
	prompt := func(string) ([]byte, error) { asked++; return []byte("pw"), nil }
	public, protected, err := Generate(prefix, prompt)
	if err != nil || !protected || asked != 2 {
		t.Fatalf("protected: %v, asked: %d, error: %v", protected, asked, err)
	}
	if _, err := Open(t.Context(), prefix+PrivateSuffix, nil); err == nil {
		t.Error("it opens with no password")
	}
	key := must(Open(t.Context(), prefix+PrivateSuffix, prompt))
	if signsFor(t, key, public); !key.Protected {
		t.Error("it does not count as protected")
	}
}

func TestAPlainKeyIsNotProtectedByAnUnusedPassword(t *testing.T) {
	t.Setenv(PasswordVariable, "pw")
	if file, _ := plainKey(t); must(Open(t.Context(), file, nil)).Protected {
		t.Error("it counts as protected")
	}
}

func TestOnlyOneDefaultKeyIsEverMade(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_CONFIG_HOME", "")
	var made atomic.Int32
	var keys [2]*Key
	var racers sync.WaitGroup
	for i := range keys {
		racers.Go(func() {
			key, fresh, err := OpenDefault(t.Context(), nil)
			if keys[i] = must(key, err); fresh {
				made.Add(1)
			}
		})
	}
	racers.Wait()
	if made.Load() != 1 || !keys[0].Public.Equal(keys[1].Public) {
		t.Errorf("%d keys were made", made.Load())
	}
	if mode := must(os.Stat(must(DefaultPrefix()) + PrivateSuffix)).Mode(); mode != 0o600 {
		t.Errorf("its mode is %v", mode)
	}
}

func TestSSHKeysSignFromAFileOrAnAgent(t *testing.T) {
	keyring := agent.NewKeyring()
	dir := must(os.MkdirTemp("", "agent")) // a socket's path must be short
	defer os.RemoveAll(dir)
	listener := must(net.Listen("unix", filepath.Join(dir, "s")))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keyring, conn)
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	t.Setenv(PasswordVariable, "pw")
	_, edwards, _ := ed25519.GenerateKey(nil)
	for _, private := range []crypto.Signer{edwards, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), must(rsa.GenerateKey(rand.Reader, 2048))} {
		line := ssh.MarshalAuthorizedKey(must(ssh.NewPublicKey(private.Public())))
		public := must(ParsePublicKey(string(line)))
		if _, err := Open(t.Context(), save(t, line), nil); err == nil {
			t.Error("the agent signs with a key that it lacks")
		}
		locked := must(Open(t.Context(), save(t, pem.EncodeToMemory(must(ssh.MarshalPrivateKeyWithPassphrase(private, "", []byte("pw"))))), nil))
		bare := must(Open(t.Context(), save(t, pem.EncodeToMemory(must(ssh.MarshalPrivateKey(private, "")))), nil))
		must(0, keyring.Add(agent.AddedKey{PrivateKey: private}))
		held := must(Open(t.Context(), save(t, line), nil))
		for _, key := range []*Key{locked, bare, held} {
			signsFor(t, key, public)
			signsFor(t, key, must(newPublicKey(private.Public())))
		}
		if !locked.Protected || bare.Protected || !held.Protected || (Signer{Key: held}).Check() == nil {
			t.Errorf("protected: %v %v %v", locked.Protected, bare.Protected, held.Protected)
		}
	}
}

func TestAKeyCountsOnlyWithinItsDates(t *testing.T) {
	file, public := plainKey(t)
	attestation := must(ParseAttestation(must(Signer{Key: must(Open(t.Context(), file, nil))}.Attest(t.Context(), []byte("{}")))))
	day := func(n int) time.Time { return time.Date(2030, 1, n, 0, 0, 0, 0, time.UTC) }
	trust := Trust{Keys: []TrustedKey{{public, "first", day(2), day(3)}, {public, "second", day(5), time.Time{}}}}
	for n, owner := range map[int]string{1: "", 2: "first", 3: "first", 4: "", 9: "second"} {
		if signer, err := attestation.Verify(trust, day(n)); signer.Owner != owner || (err == nil) != (owner != "") {
			t.Errorf("day %d: got %v, %v", n, signer, err)
		}
	}
	if _, err := attestation.Verify(Trust{}, day(2)); err == nil {
		t.Error("it verifies with no trust")
	}
}

func TestGitHubIsAskedForATokenForSigstore(t *testing.T) {
	actions := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") == "Bearer job" && r.URL.RawQuery == "api=1&audience=sigstore" {
			_, _ = io.WriteString(w, `{"value": "granted"}`)
		}
	}))
	defer actions.Close()
	t.Setenv(tokenVariable, "")
	t.Setenv(githubURLVariable, actions.URL+"?api=1")
	t.Setenv(githubTokenVariable, "job")
	identity := must(FindIdentity(""))
	Withdraw("")
	if token, err := identity(context.Background()); token != "granted" {
		t.Errorf("got %q, %v", token, err)
	}
	if _, err := FindIdentity(""); err == nil {
		t.Error("the identity is still in the environment")
	}
}

func FuzzParsePublicKey(f *testing.F) {
	_, text, _ := cryptoutils.GeneratePEMEncodedECDSAKeyPair(elliptic.P256(), nil)
	f.Add(string(text), []byte(sshMagic))
	f.Fuzz(func(t *testing.T, text string, signed []byte) {
		if key, err := ParsePublicKey(text); err == nil && (!must(ParsePublicKey(key.String())).Equal(key) || key.Verify(nil, signed) == nil) {
			t.Errorf("%q does not read back, or accepts %q", text, signed)
		}
	})
}

func FuzzSSHSignature(f *testing.F) {
	signer := must(ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))))
	f.Add(string(ssh.MarshalAuthorizedKey(signer.PublicKey())), must(sshSign(signer, []byte("signed"))))
	f.Fuzz(func(t *testing.T, text string, signed []byte) {
		key, err := ParsePublicKey(text)
		if err == nil && !must(ParsePublicKey(key.String())).Equal(key) {
			t.Errorf("%q does not read back", text)
		}
		if sshPublicKey(signer.PublicKey()).Verify([]byte("not signed"), signed) == nil {
			t.Errorf("%q was accepted", signed)
		}
	})
}
