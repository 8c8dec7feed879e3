package harness

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
)

// agent makes one whole call as Claude Code does: the hook, the call itself if it passes, and its result.
func agent(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, !negated && (len(args) == 2 || len(args) == 4 && args[1] == "write"), "agent pass|ask|deny LINE, or agent pass|ask|deny write FILE TEXT")
	payload := map[string]any{
		"session_id": cmp.Or(ts.Getenv("SESSION"), "one"), "cwd": ts.MkAbs("."), "tool_use_id": rand.Text(),
		"tool_name": "Bash", "tool_input": map[string]string{"command": args[1]},
	}
	run := []string{"-c", args[1]}
	if len(args) == 4 {
		payload["tool_name"], payload["tool_input"] = "Write", map[string]string{"file_path": ts.MkAbs(args[2]), "content": args[3] + "\n"}
		run = []string{"-c", `mkdir -p "$(dirname "$0")" && printf '%s\n' "$1" > "$0"`, args[2], args[3]}
	}
	send := func(event string) {
		payload["hook_event_name"] = event
		text, err := json.Marshal(payload)
		ts.Check(err)
		file := filepath.Join(ts.Getenv("TMPDIR"), "payload.json")
		write(ts, file, string(text))
		ts.Check(ts.Exec("sh", "-c", `uah-hook claude < "$0"`, file))
	}
	send("PreToolUse")
	decision := cmp.Or(gjson.Get(ts.ReadFile("stdout"), "hookSpecificOutput.permissionDecision").String(), "pass")
	if decision != args[0] {
		ts.Fatalf("the decision is %s, want %s", decision, args[0])
	}
	if decision != "pass" {
		return
	}
	ts.Check(ts.Exec("sh", run...))
	if ts.Getenv("NO_RESULT") == "" {
		send("PostToolUse")
	}
}
