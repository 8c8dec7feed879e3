package secrets

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/secrets/internal/detect"
)

func random(seed uint64, n int) string {
	const alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	r := rand.New(rand.NewPCG(seed, 0))
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

func token(seed uint64) string { return "ghp_" + random(seed, 36) }

func wide(text string) string { return strings.Join(strings.Split(text, ""), "\x00") + "\x00" }

type given struct{ role, path, commit, text string }

func source(path, text string) given { return given{role: "source", path: path, text: text} }

func run(inputs ...given) (sdk.Report, error) {
	var request sdk.Request
	files := fstest.MapFS{}
	for i, in := range inputs {
		at := fmt.Sprint(i)
		request.Files = append(request.Files, sdk.File{Path: in.path, Role: in.role, Commit: in.commit, At: at})
		if in.text != "missing" {
			files[at] = &fstest.MapFile{Data: []byte(in.text)}
		}
	}
	return Check(request, files)
}

func expect(t *testing.T, want string, inputs ...given) sdk.Report {
	t.Helper()
	report, err := run(inputs...)
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprintf("%s %s:%d%s", f.Rule, f.Path, f.Line, f.Commit))
	}
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
	return report
}

func TestEverySavedFormGivesTheSameFinding(t *testing.T) {
	clean := "first\nx = " + token(1) + "\n"
	want := expect(t, "github-token a:2", source("a", clean)).Findings[0].Fingerprint
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	for _, text := range []string{"\ufeff" + crlf, "\xff\xfe" + wide(crlf), wide(clean), "\x7fELF\x00\x00" + clean, "first line, in UTF-8, is long enough\n" + wide("x = "+token(1)+"\n")} {
		if found := expect(t, "github-token a:2", source("a", text)).Findings; len(found) == 1 && found[0].Fingerprint != want {
			t.Errorf("%q has another fingerprint", text)
		}
	}
}

func TestNoBlockBoundaryHidesOrRepeatsASecret(t *testing.T) {
	for _, edge := range []int{blockSize - margin, blockSize, 2*blockSize - margin} {
		for _, lines := range []int{edge/8 - 2, edge / 8, edge/8 + 1} {
			text := strings.Repeat("padding\n", lines) + token(1) + "\n" + strings.Repeat("padding\n", 9000)
			want := fmt.Sprintf("github-token a:%d", lines+1)
			expect(t, want, source("a", text))
		}
	}
	expect(t, "github-token a:100001", source("a", "\xff\xfe"+wide(strings.Repeat("padding\r\n", 100000)+token(1))))
}

func TestWhatWasNotScannedIsReported(t *testing.T) {
	report := expect(t, "unreadable a:0, not-scanned b.zip:0", source("a", "missing"), source("b.zip", "PK\x03\x04\x00"), source("c.png", "\x89PNG\x00"))
	if report.Details["summary"] != "no secrets in 1 file, 2 not scanned" || !slices.Equal(report.Details["binary"].([]string), []string{"c.png"}) {
		t.Errorf("got %v", report.Details)
	}
}

func TestTestVectorsAndLockFilesNeedMoreProof(t *testing.T) {
	vector := fmt.Sprintf("secret = \"%x\"\n", sha256.Sum256(nil))
	expect(t, "generic-secret app.go:1", source("app.go", vector), source("app_test.go", vector))
	expect(t, "github-token yarn.lock:2", source("yarn.lock", "js-token: "+random(2, 30)+"\n"+token(1)))
}

func TestInlineAllows(t *testing.T) {
	text := token(1) + " # uah:allow\n" + token(2) + " //gitleaks:allow\n# uah:allow-next-line\n" + token(3) + "\n" + token(4) + " # uah:allow-next-line\n"
	if report := expect(t, "github-token a:5", source("a", text)); report.Metrics["allowed"] != 3 {
		t.Errorf("got %v", report.Metrics)
	}
	base := given{role: "base", path: "a", text: token(1) + " # uah:allow\n" + token(2)}
	expect(t, "new-inline-allow a:2, new-inline-allow a:4, github-token a:5", base, source("a", text))
}

func TestDetectSecretsPragmaForTheNextLine(t *testing.T) {
	text := "# pragma: allowlist nextline secret\n" + token(1) + "\n  <!-- pragma: allowlist-nextline-secret -->\n" + token(2) +
		"\nx = 1 # pragma: allowlist nextline secret\n" + token(3) + "\n" + token(4) + " // pragma: whitelist secret\n"
	expect(t, "github-token a:6", source("a", text))
}

func TestHistoryReportsEachNewSecretOnce(t *testing.T) {
	old := token(1) + "\n" + token(2) + "\n" + token(3)
	expect(t, "github-token a:1, github-token a:3@c1",
		given{role: "base", path: "a", text: token(1)},
		given{"source", "a", "@c1", old}, given{"source", "a", "@c2", old}, source("a", token(2)))
}

func TestBaselineAcceptsOnlyWhatItSaw(t *testing.T) {
	report := expect(t, "github-token a:1", source("a", token(1)))
	baseline := given{role: "baseline", path: "b.json", text: string(Baseline(report.Findings))}
	expect(t, "github-token a:1, github-token b:1", baseline, source("a", token(2)+"\n\n"+token(1)), source("b", token(1)))
	expect(t, "", source("b.json", baseline.text))
	if all, _ := json.Marshal(report); strings.Contains(string(all)+baseline.text, token(1)[4:10]) {
		t.Errorf("the value is in %s", all)
	}
	for text, want := range map[string]string{`{"version": 2}`: "version 2", "{\n\n?": "b.json:3", "[]": "not a uah baseline", "": "b.json:1"} {
		if _, err := run(given{role: "baseline", path: "b.json", text: text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestAFingerprintCannotConfirmAGuessedPassword(t *testing.T) {
	prints := map[string]bool{}
	for guess := range 10000 {
		prints[fingerprint("a", detect.Match{Generic: true}, fmt.Sprintf("Summer%d!", guess))] = true
	}
	if len(prints) != 256 {
		t.Errorf("10,000 guesses have %d fingerprints", len(prints))
	}
}
