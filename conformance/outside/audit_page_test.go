//go:build conformance

package outside

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// SHOTS=folder keeps the screenshots, and COMMITS=5000 draws a long history.
func TestTheAuditPageInChromium(t *testing.T) {
	commits, err := strconv.Atoi(cmp.Or(os.Getenv("COMMITS"), "5"))
	if err != nil {
		t.Fatal(err)
	}
	page := auditPage(t, commits, ` </td></svg>"'><img src=/asked><script>document.title="ran"</script>`)
	var asked atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			_, _ = w.Write(page)
		} else if r.URL.Path != "/favicon.ico" {
			asked.Add(1)
		}
	}))
	defer server.Close()
	shot := filepath.Join(cmp.Or(os.Getenv("SHOTS"), t.TempDir()), fmt.Sprintf("audit-%d.png", commits))
	out, err := exec.CommandContext(t.Context(), "chromium", "--dump-dom", "--screenshot="+shot,
		"--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--user-data-dir="+t.TempDir(),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars", "--window-size=1100,2000", server.URL).Output()
	if err != nil {
		t.Fatal(err)
	}
	dom := string(out)
	if strings.Contains(dom, "<script") || strings.Contains(dom, "<img") || strings.Count(dom, "&lt;script&gt;") < commits || asked.Load() > 0 {
		t.Errorf("a subject became markup, or is missing; the page made %d requests", asked.Load())
	}
	if rows := strings.Count(dom, `<tr id="c`); rows != commits {
		t.Errorf("it lists %d commits", rows)
	}
	for _, part := range []string{`id="exceptions"`, "agent-unreviewed", `id="share"`, `<rect class="agent"`, `id="coverage"`, `<rect class="good"`, `id="commits"`} {
		var found bool
		if _, dom, found = strings.Cut(dom, part); !found {
			t.Fatalf("%s is missing, or out of order", part)
		}
	}
}

func auditPage(t *testing.T, commits int, text string) []byte {
	dir := t.TempDir()
	env, err := harness.Env(dir)
	if err == nil {
		err = harness.Release{Dir: dir, Env: env, Commits: commits, Text: text}.Make(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	audit := exec.CommandContext(t.Context(), filepath.Join(harness.Root(), "bin", "uah"),
		"audit", "start..main", "--bundles", "../evidence", "--key", "../release.pub", "--format", "html")
	audit.Dir, audit.Env, audit.Stderr = filepath.Join(dir, "app"), env, os.Stderr
	page, err := audit.Output()
	if err != nil {
		t.Fatal(err)
	}
	return page
}
