//go:build conformance

package outside

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/model"
)

func TestDoctorIsGreenOnlyWhenTheRealClientRunsItsHooks(t *testing.T) {
	const mark, comment = "\ufeff{}", "// mine\n{}"
	for name, c := range map[string]struct {
		client string
		files  map[string]string
		// distrust spoils what "uah init --user" wrote in this file of the user's.
		distrust [3]string
		enforced bool
	}{
		"claude reads a byte order mark":  {client: "claude", files: map[string]string{".claude/settings.json": mark, ".claude/settings.local.json": mark}, enforced: true},
		"claude falls back on local file": {client: "claude", files: map[string]string{".claude/settings.json": comment}, enforced: true},
		"claude ignores comments":         {client: "claude", files: map[string]string{".claude/settings.json": comment, ".claude/settings.local.json": comment}},
		"codex ignores a byte order mark": {client: "codex", files: map[string]string{".codex/hooks.json": mark}},
		"codex has a hook switched off":   {client: "codex", distrust: [3]string{".codex/config.toml", "trusted_hash", "enabled = false\ntrusted_hash"}},
		"copilot trusts another folder":   {client: "copilot", distrust: [3]string{".copilot/config.json", "/repo", "/other"}},
		"gemini reads comments":           {client: "gemini", files: map[string]string{".gemini/settings.json": comment}, enforced: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d, client := newDesk(t, governed), harness.ClientNamed(c.client)
			for file, text := range c.files {
				d.write(d.path(file), text)
			}
			d.connect(client, model.Script{"Try it": {{Shell: "mkdir src/denied"}}})
			if d.govern(c.client); c.distrust[0] != "" {
				file := filepath.Join(d.home, c.distrust[0])
				text, _ := os.ReadFile(file)
				d.write(file, strings.ReplaceAll(string(text), c.distrust[1], c.distrust[2]))
			}
			_, report, err := d.run("", "uah", "doctor")
			d.session(client, "", "Try it")
			if green, blocked := err == nil, !d.has("src/denied"); green != c.enforced || blocked != c.enforced {
				t.Errorf("green: %v, blocked: %v\n%s", green, blocked, report)
			}
		})
	}
}
