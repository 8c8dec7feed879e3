package runtimes

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var someLine = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{"a", " ", "'", `"`, `\`, "\n", "$x", "; exit\n", "eval 'b'", claudeEnding, " < /dev/null", "uah-hook shell codex ", "é"}
	return "ls " + strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
})

func TestALineComesBackFromEachClientAsItWas(t *testing.T) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		_ = flag.Set(name, value)
	}
	around := Surroundings{Hook: "/a folder/uah-hook"}
	rapid.Check(t, func(t *rapid.T) {
		line := someLine.Draw(t, "line")
		if got, rewritten := codex.Original(codex.Rewrite(line, around), around); got != line || !rewritten {
			t.Errorf("from Codex: %q", got)
		}
		if _, rewritten := codex.Original(codex.Rewrite(line, around)+"; more", around); rewritten {
			t.Errorf("a line with more after it passed for a rewritten one")
		}
		const before = `source s && { 'eval' 'x'; } && `
		text := before + "eval '" + strings.ReplaceAll(line, "'", `'"'"'`) + "' < /dev/null" + claudeEnding + "/tmp/cwd"
		if got := claude.Unwrap(text); got.Line != line || got.Before != before || got.Before+got.After != text || got.Write[0] != "/tmp/cwd" {
			t.Errorf("from Claude Code: %+v", got)
		}
		text = "shopt -u a" + geminiJobsFile + "/tmp/jobs" + geminiOpening + line + geminiClosing
		if got := gemini.Unwrap(text); got.Line != strings.TrimSpace(line) || got.Before+got.After != text || got.Write[0] != "/tmp/jobs" {
			t.Errorf("from Gemini CLI: %+v", got)
		}
	})
}

func TestCodexIsTakenAtItsLatestTurn(t *testing.T) {
	e := Event{transcript: filepath.Join(t.TempDir(), "transcript")}
	var text []byte
	for _, c := range []struct {
		line string
		want Holder
	}{
		{`{"type": "turn_context", "payload": {"sandbox_policy": {"type": "read-only"}}}`, Nothing},
		{`{"type": "output", "payload": {"type": "turn_context", "sandbox_policy": {"type": "danger-full-access"}}}`, Nothing},
		{`{"type": "turn_context", "payload": {"sandbox_policy": {"type": "danger-full-access"}}}`, LauncherIfRewritten},
		{`{"type": "turn_context", "payload": {"active_permission_profile": {"id": "uah"}}}`, Sandbox},
	} {
		text = append(text, c.line+"\n"...)
		if err := os.WriteFile(e.transcript, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := codexHolder(e, Surroundings{}); got != c.want {
			t.Errorf("after %s: got %d", c.line, got)
		}
	}
}

// settings stands for a project whose only files are the user's settings for Claude Code.
type settings struct {
	Files
	user object
}

func (s settings) Setting(path string, keys ...string) any {
	if filepath.IsAbs(path) {
		return s.user.at(strings.Join(keys, "."))
	}
	return nil
}

func TestWhereOnlyItCanConfineClaudeCodesSandboxIsSwitchedOnWithItsPromptsKept(t *testing.T) {
	plan := SandboxPlan{Hide: []string{"/h/.ssh"}, ReadOnly: []string{"/r/.uah"}, Write: []string{"/h/.cache"}}
	for want, enabled := range map[string]any{
		"enabled autoAllowBashIfSandboxed allowLocalBinding allowWrite denyRead denyWrite": nil,
		"denyRead denyWrite": true,
		"":                   false,
	} {
		files := settings{user: object{"sandbox": map[string]any{"enabled": enabled}}}
		parts := claudeSandboxParts(Project{Home: t.TempDir(), Files: files, Confinement: &Confinement{OwnSandbox: true, Plan: plan}})
		var got []string
		for _, part := range parts {
			got = append(got, part.Keys[len(part.Keys)-1])
		}
		if !slices.Equal(got, strings.Fields(want)) || enabled == nil && parts[1].Value != false {
			t.Errorf("with enabled: %v, got %+v", enabled, parts)
		}
	}
}
