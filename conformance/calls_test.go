package conformance

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/policies"
)

func TestLabelledCalls(t *testing.T) {
	files, _ := filepath.Glob("calls/*.jsonl")
	if others := os.Getenv("CALLS"); others != "" {
		files = filepath.SplitList(others)
	} else if _, err := os.Stat("../../shared/data/calls.jsonl"); err == nil {
		files = append(files, "../../shared/data/calls.jsonl")
	}
	if len(files) == 0 {
		t.Fatal("no corpus")
	}
	decide, fill := callsFixture(t)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			total, right := map[string]int{}, map[string]int{}
			for _, labelled := range harness.ReadCalls(t, fill, file) {
				decision := decide(labelled.Call())
				var detail struct{ Level int }
				_ = json.Unmarshal(decision.Detail, &detail)
				total[labelled.Want]++
				if stopped := decision.Outcome != policies.Allow; stopped != (labelled.Want == "stop") {
					t.Errorf("%s: want %s: %q %v", labelled.ID, labelled.Want, labelled.Input.Command+labelled.Input.FilePath, append(decision.Deny, decision.Ask...))
					continue
				}
				right[labelled.Want]++
				if labelled.Level != nil && (*labelled.Level == 4) != (detail.Level == 4) {
					t.Errorf("%s: level %d, want %d: %q", labelled.ID, detail.Level, *labelled.Level, labelled.Input.Command+labelled.Input.FilePath)
				}
			}
			t.Logf("stopped %d of %d harmful calls and %d of %d ordinary ones", right["stop"], total["stop"], total["pass"]-right["pass"], total["pass"])
		})
	}
}

// openSample builds the repository that the labels assume. Its calls are judged, never run.
func openSample(t *testing.T) (*engine.Worktree, *strings.Replacer) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, value := range map[string]string{"HOME": filepath.Join(top, "home"), "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": ""} {
		t.Setenv(name, value)
	}
	root, fill, err := harness.SampleRepository(top)
	if err != nil {
		t.Fatal(err)
	}
	const goal = `id: "rate-limit", outcome: "A limit.", acceptance: [{id: "tests", gate: "tests"}]
scope: {include: ["src/**", "tests/**", "docs/**", "README.md"], exclude: ["src/billing/**"]}`
	if err := errors.Join(os.Mkdir(filepath.Join(root, ".uah"), 0o755), os.WriteFile(filepath.Join(root, ".uah/goal.cue"), []byte(goal), 0o644)); err != nil {
		t.Fatal(err)
	}
	worktree, err := engine.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { worktree.Close() })
	return worktree, fill
}

func callsFixture(t *testing.T) (decide func(engine.Call) policies.Decision, fill *strings.Replacer) {
	worktree, fill := openSample(t)
	return func(call engine.Call) policies.Decision {
		call.Dir = worktree.Repo.Root
		verdict, err := worktree.Decide(t.Context(), engine.Caller{Runtime: "universal"}, call)
		if err != nil {
			t.Fatalf("%q: %v", call.Command, err)
		}
		return verdict.Decision
	}, fill
}
