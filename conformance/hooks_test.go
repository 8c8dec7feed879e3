package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// site is a repository, and a user whose agent works in it.
type site struct {
	t              *testing.T
	bin, repo, dir string
	env            []string
}

// said is all that a process gave back.
type said struct {
	stdout, stderr string
	code           int
}

func newSite(t *testing.T, folder string) *site {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := &site{t: t, dir: filepath.Join(base, folder), repo: filepath.Join(base, folder, "repo")}
	if s.env, err = harness.Env(s.dir); err != nil {
		t.Fatal(err)
	}
	s.bin, _ = harness.Bin()
	if out, err := exec.Command("git", "init", "-q", "-b", "main", s.repo).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return s
}

func (s *site) run(stdin string, args ...string) said {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(filepath.Join(s.bin, args[0]), args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.repo, s.env, strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Error(err)
	}
	return said{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.repo, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) bash(command string) string {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": "PreToolUse", "session_id": "s", "cwd": s.repo, "tool_name": "Bash", "tool_input": map[string]string{"command": command},
	})
	return string(payload)
}

// expect sends a command through uah-hook, and demands "allow" or "deny".
func (s *site) expect(outcome, command string) {
	s.t.Helper()
	got := s.run(s.bash(command), "uah-hook", "claude")
	if outcome == "allow" && got != (said{}) || outcome == "deny" && !strings.Contains(got.stdout, `"deny"`) {
		s.t.Errorf("%s: want %s, got %+v", command, outcome, got)
	}
}

func (s *site) expectEvents(n int) {
	s.t.Helper()
	if got := s.run("", "uah", "log", "verify"); !strings.Contains(got.stdout, fmt.Sprintf("intact: %d events", n)) {
		s.t.Errorf("want %d events, got %+v", n, got)
	}
}

// alike sends a payload to both programs.
func (s *site) alike(runtime, payload string) said {
	s.t.Helper()
	fast, plain := s.run(payload, "uah-hook", runtime), s.run(payload, "uah", "hook", runtime)
	if fast != plain {
		s.t.Errorf("%s, %.200q:\nuah-hook: %+v\nuah hook: %+v", runtime, payload, fast, plain)
	}
	return fast
}

func TestBothProgramsAnswerEveryPayloadAlike(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	fill := strings.NewReplacer("{PROJECT}", filepath.ToSlash(s.repo), "{HOME}", filepath.ToSlash(s.dir))
	for name, payload := range readAll(t, "conformance/payloads/*/*.json") {
		runtime := filepath.Base(filepath.Dir(name))
		if got := s.alike(runtime, fill.Replace(payload)); strings.Contains(got.stdout+got.stderr, "could not be checked") || strings.Contains(got.stderr, "error") {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestBothProgramsBlockAlikeWhatTheyCannotCheck(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*site) string{
		"it is empty":      func(*site) string { return "" },
		"it is not JSON":   func(s *site) string { return s.bash("ls")[:40] },
		"limit of 8 MiB":   func(s *site) string { return s.bash("echo " + strings.Repeat("a", 9<<20)) },
		"profile.cue:1":    func(s *site) string { s.write(".uah/profile.cue", "extend: 1"); return s.bash("ls") },
		"policies/a.rego:": func(s *site) string { s.write(".uah/policies/a.rego", "package uah.tool\ndeny {"); return s.bash("ls") },
		"the journal":      func(s *site) string { s.write(".agentic-cycle/journal.db/x", ""); return s.bash("ls") },
		"the state folder": func(s *site) string { s.write(".agentic-cycle", ""); return s.bash("ls") },
	} {
		s := newSite(t, "")
		got := s.alike("claude", spoil(s))
		if got.code != 2 || got.stdout != "" || !strings.Contains(got.stderr, cause) || !strings.Contains(got.stderr, "\nnext: ") {
			t.Errorf("%s: got %+v", cause, got)
		}
	}
}

func TestTheFastHookCarriesNothingHeavy(t *testing.T) {
	for _, line := range goList(t, "-deps", "-f", "{{.ImportPath}} {{.Standard}}", "./cmd/uah-hook") {
		path, standard, _ := strings.Cut(line, " ")
		light := standard == "true" || strings.HasPrefix(path, module+"cmd/") || strings.HasPrefix(path, module+"internal/") ||
			path == "golang.org/x/sys/unix" || strings.HasPrefix(path, "golang.org/x/text/")
		if !light || path == "net" || path == "os/user" || strings.HasPrefix(path, "crypto") {
			t.Errorf("uah-hook imports %s", path)
		}
	}
}

func TestAChangedJournalIsRefused(t *testing.T) {
	t.Parallel()
	for _, change := range [][2]string{{"ls one", "ls two"}, {"package uah.builtin.tool", "package uah.builtin.fool"}} {
		s := newSite(t, "")
		s.run(s.bash("ls one"), "uah", "hook", "claude")
		s.expectEvents(1)
		content, err := os.ReadFile(filepath.Join(s.repo, ".agentic-cycle/journal.db"))
		if err != nil {
			t.Fatal(err)
		}
		s.write(".agentic-cycle/journal.db", strings.ReplaceAll(string(content), change[0], change[1]))
		if got := s.run("", "uah", "log", "verify"); got.code != 1 || !strings.Contains(got.stderr, "damaged at event 1") {
			t.Errorf("%q: got %+v", change, got)
		}
	}
}

func TestACallThatCannotBeReadIsJournalledAsBlocked(t *testing.T) {
	t.Parallel()
	huge := strings.Repeat("a", 9<<20)
	const head = `{"session_id": "mine", "hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": `
	for cause, payload := range map[string]string{
		"limit of 8 MiB":  head + `{"content": "` + huge + `"}}`,
		"it is not JSON":  head + `{"content": `,
		"has no text in":  head + `{}}`,
		"nested deeper":   head + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}",
		"1000 paths, or ": head + `{"file_path": "` + huge[:5000] + `"}}`,
	} {
		s := newSite(t, "")
		s.alike("claude", payload)
		s.expectEvents(2)
		got := s.run("", "uah", "log", "--format", "json").stdout
		if !strings.Contains(got, cause) || !strings.Contains(got, `"mine"`) || !strings.Contains(got, `"Write"`) || len(got) > 5000 {
			t.Errorf("%s: the journal has %.2000s", cause, got)
		}
	}
}

func TestAResultIsJournalledHoweverLongItsOutput(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	payload := `{"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": "cat big"}, "tool_response": "` + strings.Repeat("a", 9<<20) + `"}`
	if got := s.alike("claude", payload); got != (said{}) {
		t.Errorf("got %+v", got)
	}
	s.expectEvents(2)
}
