//go:build conformance

package outside

import (
	"bytes"
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

var fleetRepository = map[string]string{
	".uah/goal.cue": `id: "a", outcome: "b", acceptance: [{id: "c", gate: "tests"}], scope: {include: ["src/**"], exclude: ["src/billing/**"]}`,
	".uah/policies/team.rego": `package uah.tool

ask contains {"rule": "watched", "message": program} if {
	some program in input.effects.programs
	program in data.watched.programs
}`,
	".uah/policies/watched/data.yaml": "programs: [docker, make]",
	".env":                            "", "src/app.py": "", "src/billing/invoice.py": "",
}

func TestStockOPADecidesTheWholeCorpusAsUahDoes(t *testing.T) {
	root := t.TempDir()
	env, err := harness.Env(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for file, text := range fleetRepository {
		path := filepath.Join(root, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			t.Fatal(file, err)
		}
	}
	build := exec.Command("sh", "-ec", "git init -q; uah key generate org; uah policy build --output org.tar.gz --key org.key")
	build.Dir, build.Env = root, env
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	ask := serveOPA(t, root)
	w, err := engine.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	seen := map[policies.Outcome]int{}
	for _, call := range corpus(t, w.Repo.Root) {
		record, err := w.Explain(t.Context(), call)
		if err != nil {
			t.Fatal(err)
		}
		if ours, theirs := digestOf(record.Decision), digestOf(ask(record.Input)); ours != theirs {
			t.Errorf("%s%s\nuah: %s\nopa: %s", call.Command, call.Paths, ours, theirs)
		}
		seen[record.Decision.Outcome]++
	}
	if t.Logf("compared %v", seen); len(seen) != 3 {
		t.Error("the corpus did not reach every outcome")
	}
}

func digestOf(d policies.Decision) string {
	lines := []string{d.Outcome.String()}
	for set, reasons := range map[string][]policies.Reason{"deny": d.Deny, "ask": d.Ask, "warn": d.Warn} {
		for _, reason := range reasons {
			lines = append(lines, set+" "+reason.Rule+" "+reason.Message)
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "; ")
}

// corpus reads every labelled call. They are judged, never run.
func corpus(t *testing.T, root string) (calls []engine.Call) {
	files, _ := filepath.Glob("../calls/*.jsonl")
	if harness.Shared() != "" {
		files = append(files, filepath.Join(harness.Shared(), "calls.jsonl"))
	}
	home := t.TempDir()
	for _, labelled := range harness.ReadCalls(t, strings.NewReplacer("{PROJECT}", root, "{HOME}", home), files...) {
		call := labelled.Call()
		call.Dir, call.Env = root, map[string]string{"HOME": home}
		calls = append(calls, call)
	}
	return calls
}

// serveOPA has OPA verify the bundle's signature too.
func serveOPA(t *testing.T, dir string) func(json.RawMessage) policies.Decision {
	socket := filepath.Join(t.TempDir(), "opa")
	server := exec.CommandContext(t.Context(), "opa", "run", "--server", "--addr", "unix://"+socket, "--skip-version-check", "--log-level", "error",
		"--verification-key", "org.pub", "--signing-alg", "ES256", "--bundle", "org.tar.gz")
	server.Dir, server.Stdout, server.Stderr = dir, t.Output(), t.Output()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = server.Wait(); close(ended) }()
	t.Cleanup(func() { <-ended })
	client := http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		for {
			if conn, err := net.Dial("unix", socket); err == nil {
				return conn, nil
			}
			select {
			case <-ended:
				return nil, os.ErrProcessDone
			case <-time.After(20 * time.Millisecond):
			}
		}
	}}}
	return func(input json.RawMessage) policies.Decision {
		body, _ := json.Marshal(map[string]any{"input": input})
		response, err := client.Post("http://localhost/v1/data/uah/decision/tool?strict-builtin-errors", "application/json", bytes.NewReader(body))
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		var reply struct{ Result *policies.Decision }
		if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Result == nil {
			t.Fatalf("OPA answered %s with no decision: %v", response.Status, err)
		}
		return *reply.Result
	}
}
