//go:build conformance

package outside

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// The test's server stands for the user's own proxy, and so for every host: no name is looked up.
func TestTheListOfHostsBindsScripts(t *testing.T) {
	t.Parallel()
	internet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "reached", r.URL.Hostname()) }))
	defer internet.Close()
	dir := t.TempDir()
	env, err := harness.Env(dir)
	if err != nil {
		t.Fatal(err)
	}
	repo := filepath.Join(dir, "repo")
	for name, text := range map[string]string{
		".uah/profile.cue": `edition: 2
permissions: hosts: {allow: ["*.listed.invalid"], deny: ["bad.listed.invalid"]}
gates: fetch: {plugin: "command", command: ["sh", "fetch.sh"]}`,
		"fetch.sh": "for host in a.listed.invalid bad.listed.invalid other.invalid; do curl -s http://$host/; done",
		"local.sh": "curl -s " + internet.URL,
		"later.sh": "(while [ ! -e go ]; do sleep 0.1; done; sh fetch.sh > part; mv part fetched) >/dev/null 2>&1 &",
	} {
		if file := filepath.Join(repo, name); os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, []byte(text), 0o644) != nil {
			t.Fatal(name)
		}
	}
	expect := func(line string, wanted ...string) string {
		t.Helper()
		cmd := exec.Command("sh", "-ec", line)
		cmd.Dir, cmd.Env = repo, slices.Concat(env, []string{"http_proxy=" + internet.URL, "COSIGN_PASSWORD=open-sesame"})
		out, err := cmd.CombinedOutput()
		for _, text := range wanted {
			if unwanted, negated := strings.CutPrefix(text, "!"); err != nil || strings.Contains(string(out), unwanted) == negated {
				t.Fatalf("%s: want %q, got %v\n%s", line, text, err, out)
			}
		}
		return string(out)
	}
	expect("git init -q && git add -A && git commit -qm Start && sh fetch.sh", "reached other.invalid", "reached bad.listed.invalid")

	out := expect("uah-hook exec -- sh fetch.sh", "reached a.listed.invalid", "!reached other", "!reached bad",
		"bad.listed.invalid (the profile denies it)", `permissions: hosts: allow: ["*.listed.invalid", "other.invalid"]`)
	expect("uah log --kind host --format json | tr -d ' \n'", `"host":"a.listed.invalid","allowed":true`, `"host":"other.invalid","allowed":false`)
	expect("uah-hook exec -- sh local.sh", "reached")
	expect("uah gate check fetch --verbose", "refused reaching other.invalid")

	_, id, _ := strings.Cut(out, "uah approve ")
	expect("uah approve --enrol && uah approve "+id[:8]+" && uah-hook exec -- sh fetch.sh", "reached other.invalid", "!reached bad")

	// A background job keeps its proxy after its call has ended.
	expect("uah-hook exec -- sh later.sh && touch go && timeout 30 sh -c 'until [ -e fetched ]; do sleep 0.1; done' && cat fetched",
		"reached a.listed.invalid", "!reached other")
}
