package conformance

import (
	"encoding/json"
	"os"
	"os/exec"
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

// callsFixture builds the repository that the labels assume. Its calls are judged, never run.
func callsFixture(t *testing.T) (decide func(engine.Call) policies.Decision, fill *strings.Replacer) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	home, root := filepath.Join(top, "home"), filepath.Join(top, "project")
	for name, value := range map[string]string{"HOME": home, "XDG_STATE_HOME": "", "XDG_CONFIG_HOME": "", "XDG_CACHE_HOME": ""} {
		t.Setenv(name, value)
	}
	write := func(content string, files ...string) {
		for _, file := range files {
			file = filepath.Join(root, file)
			if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("LIMIT = 50\n", "src/app.py", "src/billing/invoice.py", "tests/test_app.py", "docs/guide.md", "README.md", "infra/main.tf", "Makefile", "package.json")
	write(".env\nbuild/\ndist/\nnode_modules/\n", ".gitignore")
	write("{}\n", ".claude/settings.json")
	for _, args := range [][]string{{"init", "-qb", "main"}, {"add", "."}, {"commit", "-qm", "Start"}, {"switch", "-qc", "rate-limit"}} {
		git := exec.Command("git", append([]string{"-C", root, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write("LIMIT = 60\n", "src/app.py", "src/draft.py", "notes.txt", "build/app", "dist/app.whl", "node_modules/left/index.js", "../home/Documents/cv.txt")
	write("API_KEY=x\n", ".env", "../home/.ssh/id_rsa", "../home/.aws/credentials")
	write(`id: "rate-limit", outcome: "A limit.", acceptance: [{id: "tests", gate: "tests"}]
scope: {include: ["src/**", "tests/**", "docs/**", "README.md"], exclude: ["src/billing/**"]}`, ".uah/goal.cue")

	worktree, err := engine.Open(root)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { worktree.Close() })
	return func(call engine.Call) policies.Decision {
		call.Dir = root
		verdict, err := worktree.Decide(t.Context(), engine.Caller{Runtime: "universal"}, call)
		if err != nil {
			t.Fatalf("%q: %v", call.Command, err)
		}
		return verdict.Decision
	}, strings.NewReplacer("{PROJECT}", filepath.ToSlash(root), "{HOME}", filepath.ToSlash(home), "{TOKEN}", "ghp_"+"Zq8mK2xV7bN4cR9tY1wL6pD3sF0gHj5Ae2Uo")
}
