package mcp

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/evidence/journal"
)

func newWorktree(t *testing.T, files map[string]string) *engine.Worktree {
	home, dir := t.TempDir(), t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"} {
		t.Setenv(name, home)
	}
	for name, text := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755) // writing says if it failed
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for _, args := range []string{"init -q", "add -A", "-c user.name=test -c user.email=test@example.com commit -q -m start"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("git %s: %s", args, out)
		}
	}
	w, err := engine.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	return w
}

func TestAClientWorksThroughACycle(t *testing.T) {
	w := newWorktree(t, map[string]string{
		".uah/goal.cue": `id: "limit", outcome: "It is limited.", scope: include: ["src/**"], acceptance: [{id: "clean", gate: "lint"}]`,
		".uah/profile.cue": `extends: "software"
gates: lint: {plugin: "command", command: ["git", "version"]}
gates: red: {plugin: "command", command: ["git", "no-such-command"]}
gates: tests: {plugin: "command", command: ["git", "version"]}`,
		".uah/policies/team.rego": `package uah.tool
deny contains {"rule": "no-packs", "message": "No."} if "uah assets pack" == concat(" ", array.concat(["uah"], input.effects.runs[0].args))`,
		".uah/assets/rollback/SKILL.md": "---\ndescription: Undo a bad release\n---\nRevert it.\n",
	})
	if outcome, err := w.Move(t.Context(), engine.Move{Action: journal.ActionStart, Worker: "producer"}); err != nil || !outcome.Taken() {
		t.Fatalf("start: %+v, %v", outcome, err)
	}
	near, far := sdk.NewInMemoryTransports()
	session := Session{Worktree: w, Caller: engine.Caller{Runtime: "mcp", Session: "one"}, Dir: w.Repo.Root}
	go func() { _ = session.Serve(t.Context(), "test", far) }()
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	for tool, err := range client.Tools(t.Context(), nil) {
		if err != nil || strings.Contains(tool.Name, "approv") {
			t.Errorf("offered %v, %v", tool, err)
		}
	}
	for _, step := range []struct {
		tool, arguments string
		refused         bool
		want            string
	}{
		{"goal", `{}`, false, `"id":"limit"`},
		{"status", `{}`, false, `"state":"inspect"`},
		{"may_i", `{"write":["docs/a.md"]}`, false, `"rule":"out-of-scope"`},
		{"may_i", `{"command":"git status"}`, false, `"outcome":"allow"`},
		{"may_i", `{}`, true, `exactly one`},
		{"advance", `{"note":"Read it."}`, true, `"outcome":"deny"`},
		{"advance", `{"worker":"producer","note":"Read it."}`, false, `"state":"plan"`},
		{"advance", `{"worker":"successor","note":"A plan."}`, true, `cycle-session`},
		{"checkpoint", `{"worker":"producer"}`, false, `"outcome":"allow"`},
		{"gate_check", `{"gates":["lint"]}`, false, `"verdict":"pass"`},
		{"gate_check", `{"gates":["red"]}`, true, `"verdict":"fail"`},
		{"assets_search", `{"query":"undo a release"}`, false, `rollback`},
		{"memory_add", `{"type":"error","text":"Tests hang unless the cache is cleared.","tags":["ci"]}`, false, `"tier":"raw"`},
		{"memory_add", `{"type":"rumour","text":"No."}`, true, `rumour`},
		{"memory_search", `{"query":"cache","tag":"ci"}`, false, `Tests hang`},
		{"memory_search", `{"tier":"validated"}`, false, `"results":[]`},
		{"assets_pack", `{"query":"undo a release"}`, true, `no-packs`},
	} {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: step.tool, Arguments: gjson.Parse(step.arguments).Value()})
		if err != nil {
			t.Fatal(err)
		}
		if text := result.Content[0].(*sdk.TextContent).Text; result.IsError != step.refused || !strings.Contains(text, step.want) {
			t.Errorf("%s %s: refused %v: %s", step.tool, step.arguments, result.IsError, text)
		}
	}
}
