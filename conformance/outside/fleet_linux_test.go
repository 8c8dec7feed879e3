//go:build conformance

package outside

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func (b *backend) received() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return string(b.lines)
}

// documented returns the code block of docs/fleet.md that holds a text.
func documented(t *testing.T, text string) string {
	page, _ := os.ReadFile(filepath.Join(harness.Root(), "docs/fleet.md"))
	for _, block := range harness.Blocks(string(page)) {
		if strings.Contains(block.Text, text) {
			return block.Text
		}
	}
	t.Fatalf("docs/fleet.md has no block with %q", text)
	return ""
}

// newMachine is a user with one governed repository, which subscribes to a bundle.
func newMachine(t *testing.T, org *desk, collector, name, bundle, profile string) *desk {
	d := newBareDesk(t, map[string]string{".uah/profile.cue": fmt.Sprintf(`extends: "minimal", edition: 2, telemetry: team: "payments"
		gates: {tests: {plugin: "command", command: ["true"]}, secrets: enabled: false, licence: enabled: false}
		policies: sources: org: {url: %q, key: %q}
		%s`, org.path(bundle), org.path("org.pub"), profile)})
	d.env = append(d.env, "OTEL_EXPORTER_OTLP_ENDPOINT=http://"+collector, "OTEL_RESOURCE_ATTRIBUTES=host.name="+name)
	d.must("git", "remote", "add", "origin", "https://me:hunter2@example.com/team/api.git")
	d.govern("claude")
	return d
}

func (d *desk) callThrough(program string) {
	for _, event := range []string{"PreToolUse", "PostToolUse"} {
		d.must("sh", "-c", `echo '{"hook_event_name": "`+event+`", "session_id": "s", "tool_name": "Read", "tool_input": {"file_path": "README.md"}}' | `+program+" claude")
	}
}

func TestTheFleetsQueriesListTheRightMachines(t *testing.T) {
	t.Parallel()
	address := freeAddress(t)
	got := startCollector(t, address, freeAddress(t))
	org := newBareDesk(t, map[string]string{"README.md": ""})
	org.must("sh", "-c", `uah key generate org && uah policy new no-terraform &&
		uah policy build --output old.tar.gz --key org.key --revision 2031.1 && cp old.tar.gz moving.tar.gz && cp old.tar.gz cycle.tar.gz &&
		uah policy new no-helm && uah policy build --output new.tar.gz --key org.key --revision 2031.2`)
	machine := func(name, bundle, profile string) *desk { return newMachine(t, org, address, name, bundle, profile) }
	report := func(d *desk) { d.must("uah", "trace", "heartbeat") }

	idle, gone, updated := machine("idle", "new.tar.gz", ""), machine("gone", "old.tar.gz", ""), machine("updated", "moving.tar.gz", "")
	report(gone)
	report(updated)
	since := time.Now()
	report(idle)
	org.must("cp", "new.tar.gz", "moving.tar.gz")
	report(updated)

	frozen := machine("frozen", "cycle.tar.gz", "")
	frozen.write(frozen.path(".uah/goal.cue"), `id: "greet", outcome: "It greets.", acceptance: [{id: "green", gate: "tests"}]`)
	frozen.must("uah", "cycle", "start", "--worker", "w")
	org.must("cp", "new.tar.gz", "cycle.tar.gz")
	unhooked := machine("unhooked", "new.tar.gz", "")
	unhooked.write(unhooked.path(".claude/settings.json"), "{}")
	for _, d := range []*desk{frozen, unhooked, machine("old", "old.tar.gz", ""), machine("unconfined", "new.tar.gz", `confine: mode: "off"`)} {
		d.callThrough("uah hook")
		report(d)
	}
	bypassed := machine("bypassed", "new.tar.gz", "")
	bypassed.must("uah", "doctor")
	report(bypassed)
	// This one has no timer, and is heard through its hook server.
	machine("working", "new.tar.gz", "telemetry: continuous: true").callThrough("uah-hook")
	eventually(t, "the server sends a heartbeat, and a decision", func() bool {
		return regexp.MustCompile(`"working".*uah\.heartbeat`).MatchString(got.received()) && regexp.MustCompile(`"working".*payments.*uah\.decision`).MatchString(got.received())
	})

	if strings.Contains(got.received(), "hunter2") {
		t.Error("the remote's password reached the Collector")
	}
	org.write(org.path("otlp/all.jsonl"), got.received())
	views := documented(t, "CREATE VIEW heartbeats") + fmt.Sprintf("SET VARIABLE since = TIMESTAMPTZ '%s';\n", since.Format(time.RFC3339Nano))
	const place = ",payments,example.com/team/api,"
	for query, want := range map[string][]string{
		"-- Old rules":      {"frozen" + place + "2031.2,frozen", "old" + place + "2031.1,current"},
		"-- No confinement": {"unconfined" + place + "2,none,NULL"},
		"-- Silent hooks": {
			"bypassed" + place + `"work, but no call"`, "gone" + place + "no heartbeat", "unhooked" + place + "hooks missing or broken",
		},
	} {
		listed := org.must("duckdb", "-csv", "-noheader", "-bail", "-c", "SET autoinstall_known_extensions = false;\n"+views+documented(t, query))
		if !slices.Equal(strings.Split(strings.TrimSpace(listed), "\n"), want) {
			t.Errorf("%s lists\n%s", query, listed)
		}
	}
}
