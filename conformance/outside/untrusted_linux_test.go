//go:build conformance

package outside

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// The test's server stands for the user's own proxy, and so for every host: no name is looked up.
func TestScriptsAreHeldAfterOutsideContent(t *testing.T) {
	t.Parallel()
	internet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprintln(w, "reached", r.URL.Hostname()) }))
	defer internet.Close()
	d := newBareDesk(t, map[string]string{
		".uah/profile.cue": "edition: 2", "AGENTS.md": "", "src/AGENTS.md": "", ".github/workflows/ci.yml": "",
		"edit.sh":  "for f in AGENTS.md src/AGENTS.md .github/workflows/ci.yml src/a.txt; do echo x >> $f && echo wrote $f; done",
		"fetch.sh": "curl -s http://other.invalid/; curl -s " + internet.URL,
	})
	d.env = append(d.env, "http_proxy="+internet.URL)
	d.must("sh", "-c", "git add -A && git commit -qm Start")
	run := func(argv ...string) string {
		_, all, _ := d.run("", append([]string{"uah", "exec", "--session", "s", "--"}, argv...)...)
		t.Logf("%s\n%s", argv, all)
		return all
	}
	run("cp", "fetch.sh", "mine.sh")
	d.expect(map[string]bool{
		"a script edits anything at first": strings.Count(run("sh", "edit.sh"), "wrote ") == 4,
		"its own script reaches any host":  strings.Contains(run("sh", "mine.sh"), "reached other.invalid"),
		"a page is read":                   strings.Contains(run("curl", "-s", "http://docs.invalid/"), "reached docs.invalid"),
	})
	edited, sent := run("sh", "edit.sh"), run("sh", "mine.sh")
	d.expect(map[string]bool{
		"a script now edits only ordinary files": strings.Count(edited, "wrote ") == 1 && strings.Contains(edited, "wrote src/a.txt"),
		"its own script is kept from a new host": !strings.Contains(sent, "reached other.invalid") && strings.Contains(sent, `hosts: upload: ["other.invalid"]`),
		"it still reaches this machine":          strings.Contains(sent, "reached \n"),
		"the repository's script keeps its way":  strings.Contains(run("sh", "fetch.sh"), "reached other.invalid"),
	})
}
