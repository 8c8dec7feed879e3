//go:build conformance

package outside

import (
	"bytes"
	"cmp"
	"image/png"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/evidence"
	"github.com/universal-agent-harness/uah/evidence/sign"
)

// SHOTS=folder keeps the screenshots and the printout.
func TestTheEvidencePageInChromium(t *testing.T) {
	const markup = `</title></style></svg>"'><img src=/asked><script>document.title="ran"</script>`
	pages := map[string][]byte{"/plain": evidencePage(t, ""), "/marked": evidencePage(t, markup)}
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, _ = w.Write(pages[r.URL.Path]); pages[r.URL.Path] == nil && r.URL.Path != "/favicon.ico" {
			asked.Add(1)
		}
	}))
	defer server.Close()
	shots, profile := cmp.Or(os.Getenv("SHOTS"), t.TempDir()), t.TempDir()
	chromium := func(path string, flags ...string) string {
		out, err := exec.CommandContext(t.Context(), "chromium", append(flags,
			"--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--user-data-dir="+profile,
			"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars", "--window-size=1100,1500", server.URL+path)...).Output()
		if err != nil {
			t.Fatalf("chromium %v: %v", flags, err)
		}
		return string(out)
	}

	dom := chromium("/marked", "--dump-dom")
	if strings.Contains(dom, "<script") || strings.Contains(dom, "<img") || strings.Count(dom, "&lt;script&gt;") < 10 {
		t.Error("recorded text became markup, or is missing")
	}
	for scheme, flag := range map[string]string{"light": "1", "dark": "0"} {
		file := filepath.Join(shots, scheme+".png")
		chromium("/plain", "--screenshot="+file, "--blink-settings=preferredColorScheme="+flag)
		content, _ := os.ReadFile(file)
		shot, err := png.Decode(bytes.NewReader(content))
		if err != nil {
			t.Fatal(err)
		}
		if red, _, _, _ := shot.At(2, 2).RGBA(); red > 0x8000 != (scheme == "light") {
			t.Errorf("the %s page has the other's background", scheme)
		}
	}
	file := filepath.Join(shots, "print.pdf")
	chromium("/plain", "--print-to-pdf="+file, "--no-pdf-header-footer")
	printout, _ := os.ReadFile(file)
	if sheets := bytes.Count(printout, []byte("/Type /Page\n")); sheets < 1 || sheets > 5 {
		t.Errorf("it prints on %d sheets", sheets)
	}
	if asked.Load() > 0 {
		t.Errorf("the pages made %d requests", asked.Load())
	}
}

// evidencePage draws the sample closure, with extra added to its recorded text.
func evidencePage(t *testing.T, extra string) []byte {
	sample := filepath.Join(harness.Root(), "evidence", "testdata", "v1")
	key, _ := sign.ReadPublicKey(t.Context(), filepath.Join(sample, "evidence.pub"))
	verifier, _ := evidence.NewVerifier(evidence.Options{Replay: true, Trust: sign.Trust{Keys: []sign.TrustedKey{{Key: key, Owner: "Release job" + extra}}}})
	r, err := verifier.Verify(t.Context(), filepath.Join(sample, "bundle.tar.gz"))
	if err != nil || !r.Passed {
		t.Fatalf("%+v, %v", r, err)
	}
	c := r.Contents
	c.Files["changes.diff"] = append(c.Files["changes.diff"], extra...)
	for _, text := range []*string{
		&r.File, &r.Statement.Goal, &r.Statement.Source.Repository, &r.Approvals[0].Text, &c.Goal.Outcome, &c.Goal.Scope.Include[0],
		&c.Story.Steps[2].Worker, &c.Story.Steps[2].Note, &c.Story.Steps[2].To, &c.Story.Refusals[0].Summary, &c.Result.Gates[0].Summary,
	} {
		*text += extra
	}
	var page bytes.Buffer
	if err := evidence.WriteHTML(&page, r); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}
