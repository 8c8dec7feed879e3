//go:build conformance

package harness

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/sigstore/sigstore/pkg/cryptoutils"
)

func init() { commands["offline"], commands["sigstore"] = offline, sigstore }

// offline sends whatever is not for this machine to a proxy that refuses it.
func offline(ts *testscript.TestScript, _ bool, _ []string) {
	proxy := httptest.NewServer(http.NotFoundHandler())
	ts.Defer(proxy.Close)
	ts.Setenv("HTTP_PROXY", proxy.URL)
	ts.Setenv("HTTPS_PROXY", proxy.URL)
}

// oneAuthority makes cases take turns, since timestamp-server has a fixed port for its metrics and ends if that is taken.
var oneAuthority sync.Mutex

// sigstore starts Fulcio, Rekor 2 and a timestamp authority on loopback or, with the argument "public", Rekor 1 and a
// CT log as the public instance has. It writes trusted_root.json, signing_config.json and token, and sets ISSUER and TSA_URL.
func sigstore(ts *testscript.TestScript, _ bool, args []string) {
	const since = ",start-time=2020-01-01T00:00:00Z"
	oneAuthority.Lock()
	ts.Defer(oneAuthority.Unlock)
	issuer := startIssuer(ts)
	kind := "email"
	if slices.Contains(args, "github") {
		kind = "github-workflow"
	}
	write(ts, "fulcio.yaml", fmt.Sprintf("oidc-issuers:\n  %s: {issuer-url: %[1]q, client-id: sigstore, type: %s}\n", issuer, kind))

	var rekor, ctLog string
	var rekorVersion int
	var logs []string
	if slices.Contains(args, "public") {
		rekor, rekorVersion, ctLog = startRekor1(ts), 1, startCTLog(ts)
		logs = []string{"--rekor=url=" + rekor + ",public-key=rekor.pub" + since, "--ctfe=url=" + ctLog + ",public-key=ct.pub" + since}
	} else {
		rekor, rekorVersion = startRekor2(ts), 2
		logs = []string{"--rekor=url=https://rekor.test,origin=rekor.test,public-key=rekor.pub" + since}
	}
	fulcio := serve(ts, "fulcio serve --ca=ephemeralca --ct-log-url="+ctLog+" --config-path=fulcio.yaml --host=127.0.0.1 --port=%s "+
		"--grpc-host=127.0.0.1 --grpc-port=%s --metrics-port=%s --legacy-unix-domain-socket=@uah-fulcio-%[1]s")
	authority := serve(ts, "timestamp-server serve --disable-ntp-monitoring --host=127.0.0.1 --port=%[1]s") + "/api/v1/timestamp"
	write(ts, "fulcio.pem", await(ts, fulcio+"/api/v1/rootCert"))
	write(ts, "tsa.pem", await(ts, authority+"/certchain"))

	ts.Check(ts.Exec("cosign", append([]string{
		"trusted-root", "create", "--out=trusted_root.json",
		"--fulcio=url=" + fulcio + ",certificate-chain=fulcio.pem" + since, "--tsa=url=" + authority + ",certificate-chain=tsa.pem" + since,
	}, logs...)...))
	const service = "=url=%s,api-version=%d,operator=test" + since
	ts.Check(ts.Exec("cosign", "signing-config", "create", "--out=signing_config.json", "--rekor-config=ANY", "--tsa-config=ANY",
		fmt.Sprintf("--fulcio"+service, fulcio, 1), fmt.Sprintf("--rekor"+service, rekor, rekorVersion), fmt.Sprintf("--tsa"+service, authority, 1)))
	ts.Setenv("ISSUER", issuer)
	ts.Setenv("TSA_URL", authority)
}

// startRekor2 writes rekor.pub.
func startRekor2(ts *testscript.TestScript) string {
	public, private, _ := ed25519.GenerateKey(nil)
	privateText, _ := cryptoutils.MarshalPrivateKeyToPEM(private)
	writePublicKey(ts, "rekor.pub", public)
	write(ts, "rekor.key", string(privateText))
	rekor := serve(ts, "rekor-server serve --hostname=rekor.test --storage-dir=log --signer-filepath=rekor.key --checkpoint-interval=1s "+
		"--http-port=%s --grpc-port=%s --http-metrics-port=%s")
	await(ts, rekor+"/healthz")
	return rekor
}

// githubClaims are those of a job for a pull request. Fulcio reads them when sigstore has the argument "github".
const githubClaims = `"repository": "acme/app", "repository_id": "1", "repository_owner": "acme", "repository_owner_id": "2",
	"repository_visibility": "private", "ref": "refs/pull/7/merge", "sha": "abc", "event_name": "pull_request", "workflow": "evidence",
	"workflow_ref": "acme/app/.github/workflows/evidence.yml@refs/pull/7/merge", "workflow_sha": "abc",
	"job_workflow_ref": "acme/app/.github/workflows/evidence.yml@refs/pull/7/merge", "job_workflow_sha": "abc",
	"runner_environment": "github-hosted", "run_id": "42", "run_attempt": "1"`

// startIssuer stands in for a CI system's OIDC provider, and writes a token of its for ci@example.com.
func startIssuer(ts *testscript.TestScript) string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	ts.Check(err)
	encode := base64.RawURLEncoding.EncodeToString
	// One document serves as both the provider's description and its keys.
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%s", "jwks_uri": "http://%[1]s/keys", "keys": [{"kty": "RSA", "alg": "RS256", "e": "AQAB", "n": %q}]}`,
			r.Host, encode(key.N.Bytes()))
	}))
	ts.Defer(issuer.Close)
	claims := fmt.Appendf(nil, `{"iss": %q, "aud": "sigstore", "sub": "ci@example.com", "email": "ci@example.com", "email_verified": true, "exp": %d, %s}`,
		issuer.URL, time.Now().Add(time.Hour).Unix(), githubClaims)
	token := encode([]byte(`{"alg": "RS256"}`)) + "." + encode(claims)
	sum := sha256.Sum256([]byte(token))
	signature, err := rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])
	ts.Check(err)
	write(ts, "token", token+"."+encode(signature)+"\n")
	return issuer.URL
}

// serve runs a command line with three free ports filled in, and returns the address of the first.
func serve(ts *testscript.TestScript, line string) string {
	var ports []any
	for range 3 {
		port, err := ReservePort()
		ts.Check(err)
		ports = append(ports, strconv.Itoa(port))
	}
	words := strings.Fields(fmt.Sprintf(line, ports...))
	log, err := os.Create(ts.MkAbs(words[0] + ".log"))
	ts.Check(err)
	server := exec.Command(words[0], words[1:]...)
	server.Dir, server.Stdout, server.Stderr = ts.MkAbs("."), log, log
	server.Env = []string{"HOME=" + ts.Getenv("HOME"), "HTTP_PROXY=" + ts.Getenv("HTTP_PROXY"), "HTTPS_PROXY=" + ts.Getenv("HTTPS_PROXY")}
	ts.Check(server.Start())
	ts.Defer(func() {
		_, _ = server.Process.Kill(), server.Wait()
		log.Close()
	})
	return fmt.Sprintf("http://127.0.0.1:%s", ports[0])
}

func await(ts *testscript.TestScript, url string) string {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if response, err := http.Get(url); err == nil {
			body, _ := io.ReadAll(response.Body)
			if response.Body.Close(); response.StatusCode == http.StatusOK {
				return string(body)
			}
		}
	}
	logs, _ := filepath.Glob(ts.MkAbs("*.log"))
	for _, log := range logs {
		ts.Logf("%s:\n%s", filepath.Base(log), ts.ReadFile(log))
	}
	ts.Fatalf("%s never answered", url)
	return ""
}
