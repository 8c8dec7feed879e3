package runtimes

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

const payloads = "../../../conformance/payloads/"

func named(t testing.TB, name string) Runtime {
	r, err := Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func load(t testing.TB, name string) []byte {
	payload, err := os.ReadFile(payloads + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	return payload
}

func everyPayload(t testing.TB) (names []string) {
	files, _ := filepath.Glob(payloads + "*/*.json")
	for _, file := range files {
		names = append(names, strings.TrimSuffix(strings.TrimPrefix(filepath.ToSlash(file), payloads), ".json"))
	}
	if len(names) == 0 {
		t.Fatal("there are no payloads")
	}
	return names
}

func runtimeOf(t testing.TB, payload string) Runtime {
	name, _, _ := strings.Cut(payload, "/")
	return named(t, name)
}

func TestEveryPayloadMeansWhatIsListed(t *testing.T) {
	var got strings.Builder
	for _, name := range everyPayload(t) {
		e, err := runtimeOf(t, name).Parse(load(t, name))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		fmt.Fprintf(&got, "%s: %s", name, e.Stage)
		c := e.Call
		for _, field := range [][2]string{
			{"kind", c.Kind}, {"dir", c.Dir}, {"command", c.Command}, {"paths", strings.Join(c.Paths, ",")}, {"content", c.Content},
			{"patch", c.Patch}, {"urls", strings.Join(c.URLs, ",")}, {"pattern", c.Pattern}, {"glob", c.Glob},
			{"server", c.Server}, {"tool", c.ServerTool}, {"arguments", string(c.Arguments)}, {"error", e.Error},
		} {
			if field[1] != "" {
				fmt.Fprintf(&got, " %s=%.40q", field[0], field[1])
			}
		}
		if e.Stage == Stop {
			fmt.Fprintf(&got, " refusable=%v again=%v", e.Refusable, e.Again)
		}
		got.WriteString("\n")
	}
	const golden = "testdata/events.txt"
	if os.Getenv("UPDATE") != "" {
		t.Log(os.WriteFile(golden, []byte(got.String()), 0o644))
	}
	want, _ := os.ReadFile(golden)
	for line := range strings.Lines(got.String()) {
		if !strings.Contains(strings.ReplaceAll(string(want), "\r", ""), line) {
			t.Errorf("%s does not list: %s", golden, line)
		}
	}
}

func TestRepliesAreInEachRuntimesOwnWords(t *testing.T) {
	claudeSays := func(decision string) string {
		return `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"` + decision + `","permissionDecisionReason":"R"}}`
	}
	const (
		copilotDeny = `{"permissionDecision":"deny","permissionDecisionReason":"R"}`
		geminiDeny  = `{"decision":"deny","reason":"R"}`
		hermesDeny  = `{"action":"block","message":"R"}`
		cursorDeny  = `{"agent_message":"R","permission":"deny","user_message":"R"}`
		sentBack    = `{"decision":"block","reason":"R"}`
	)
	for _, c := range []struct{ hook, payload, deny, ask, pass string }{
		{"claude", "claude/PreToolUse-Bash", claudeSays("deny"), claudeSays("ask"), ""},
		{"claude", "copilot/PreToolUse-Bash-via-claude-settings", claudeSays("deny"), claudeSays("ask"), ""},
		{"claude", "cursor/preToolUse-Shell", claudeSays("deny"), claudeSays("deny"), ""},
		{"codex", "codex/PreToolUse-Bash", claudeSays("deny"), claudeSays("deny"), ""},
		{"gemini", "gemini/BeforeTool-glob", geminiDeny, geminiDeny, ""},
		{"copilot", "copilot/preToolUse-bash", copilotDeny, strings.Replace(copilotDeny, "deny", "ask", 1), ""},
		{"hermes", "hermes/pre_tool_call-terminal", hermesDeny, hermesDeny, ""},
		{"cursor", "cursor/preToolUse-Shell", cursorDeny, cursorDeny, `{"permission":"allow"}`},
		{"claude", "claude/Stop", sentBack, sentBack, ""},
		{"codex", "codex/Stop", sentBack, sentBack, ""},
		{"gemini", "gemini/AfterAgent", sentBack, sentBack, ""},
		{"copilot", "copilot/agentStop", sentBack, sentBack, ""},
		{"hermes", "hermes/pre_verify-again", `{"action":"continue","message":"R"}`, `{"action":"continue","message":"R"}`, ""},
		{"cursor", "cursor/stop", `{"followup_message":"R"}`, `{"followup_message":"R"}`, ""},
	} {
		r := named(t, c.hook)
		e, err := r.Parse(load(t, c.payload))
		if err != nil {
			t.Fatal(err)
		}
		for want, a := range map[*string]Answer{&c.deny: {Text: "R"}, &c.ask: {Verdict: Ask, Text: "R"}, &c.pass: {Verdict: Pass}} {
			if got := r.Reply(e, a); strings.TrimSpace(got.Stdout) != *want || got.Code != 0 || got.Stderr != "" {
				t.Errorf("%s through %s, verdict %d: got %+v, want %s", c.payload, c.hook, a.Verdict, got, *want)
			}
		}
	}
}

func blocks(name string, reply Reply) bool {
	switch name {
	case "copilot":
		return reply.Code == 0 && strings.Contains(reply.Stdout, `"permissionDecision":"deny"`)
	case "universal":
		return reply.Code == blockCode && strings.Contains(reply.Stdout, `"decision":"deny"`)
	}
	return reply.Code == blockCode && reply.Stdout == "" && reply.Stderr != ""
}

func TestWhatCannotBeReadIsBlocked(t *testing.T) {
	for _, name := range Names() {
		for _, payload := range []string{
			"", " \n", "null", "[]", "{}", "{", `{"a":1}{}`, "\x00", strings.Repeat("[", 1e5), `{"a":"` + strings.Repeat("a", MaxPayload) + `"}`,
			`{"hook_event_name":"PreToolUsage","tool_name":"Bash"}`,
			`{"hook_event_name":"PreToolUse","tool_input":{"command":"ls"}}`,
			`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"Command":"ls"}}`,
			`{"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{"command":7}}`,
			`{"hook_event_name":"BeforeTool","tool_name":"write_file","tool_input":null}`,
			`{"toolName":"bash","toolArgs":"ls"}`,
			`{"input":{"tool":"bash"},"output":{}}`,
			`{"version":1,"event":"start","session":"` + strings.Repeat("s", maxName+1) + `"}`,
			`{"version":2,"event":"start"}`,
			`{"version":1,"event":"pre_tool","call":{"kind":"search","path":".env"}}`,
		} {
			r := named(t, name)
			if e, err := r.Parse([]byte(payload)); err == nil || !blocks(name, r.Fail(e, err)) {
				t.Errorf("%s: %.80q gave %v", name, payload, err)
			}
		}
	}
}

func TestAFailureBlocksEveryCallButHoldsNoStopTwice(t *testing.T) {
	for _, name := range everyPayload(t) {
		r, payload := runtimeOf(t, name), load(t, name)
		e, _ := r.Parse(payload)
		reply := r.FailUnread(payload, errors.New("the cause"))
		if !strings.Contains(reply.Stdout+reply.Stderr, "the cause") || blocks(r.Name, reply) != (e.Stage == PreTool) {
			t.Errorf("%s: got %+v", name, reply)
		}
		if e.Again && (reply.Stdout != "" || reply.Code != 0) {
			t.Errorf("%s could loop: %+v", name, reply)
		}
	}
}

func TestEveryArgumentThatMayNameAFileIsJudged(t *testing.T) {
	e, err := claude.Parse([]byte("\uFEFF" + `{"hook_event_name":"PreToolUse","tool_name":"Read","tool_input":{"file_path":"a","path":".env"}}` + "\r\n"))
	if err != nil || !slices.Equal(e.Call.Paths, []string{"a", ".env"}) {
		t.Errorf("got %q, %v", e.Call.Paths, err)
	}
}

func TestUTF16ReadsAsUTF8Does(t *testing.T) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		var payload []byte
		for _, unit := range utf16.Encode([]rune("\uFEFF" + `{"version":1,"event":"start","session":"é😀"}`)) {
			payload = order.AppendUint16(payload, unit)
		}
		if e, err := universal.Parse(payload); err != nil || e.Session != "é😀" {
			t.Errorf("%v: got %q, %v", order, e.Session, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range everyPayload(f) {
		f.Add(load(f, name))
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		for _, r := range all {
			e, err := r.Parse(payload)
			if err != nil {
				continue
			}
			if e.Stage == "" || e.hasCall() && e.Call.Tool == "" {
				t.Errorf("%s accepted %+v", r.Name, e)
			}
			if refusal := r.Reply(e, Answer{}); refusal.Code == 0 && !json.Valid([]byte(refusal.Stdout)) {
				t.Errorf("%s would not see the refusal %+v", r.Name, refusal)
			}
		}
	})
}
