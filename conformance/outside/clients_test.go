//go:build conformance

package outside

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

// client is a real agent, and how it runs offline with its own permission prompts off.
type client struct {
	name string
	// npm is the makers' package, at the version that docs/runtimes.md names.
	npm string
	// headless is followed by the prompt.
	headless []string
	// settings are files in the user's home, and env is variables. URL in either stands for the model's.
	settings map[string]string
	env      []string
	// canRefuseStop is false for a client that exits before it can be sent back.
	canRefuseStop bool
}

var clients = []client{
	{
		name: "claude", npm: "@anthropic-ai/claude-code@2.1.358", canRefuseStop: true,
		headless: []string{"claude", "--output-format", "json", "--allowedTools", "Bash,Read,Write,Edit", "-p"},
		env:      []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0"},
	},
	{
		name: "codex", npm: "@openai/codex@0.177.3", canRefuseStop: true,
		headless: []string{"codex", "exec", "--json", "--dangerously-bypass-approvals-and-sandbox"},
		env:      []string{"SCRIPTED_KEY=none"},
		settings: map[string]string{".codex/config.toml": `model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "URL/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
[analytics]
enabled = false
[features]
plugins = false
`},
	},
	{
		name: "gemini", npm: "@google/gemini-cli@0.72.0", canRefuseStop: true,
		headless: []string{"gemini", "-o", "json", "--yolo", "-p"},
		env:      []string{"GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_API_KEY=none", "GEMINI_MODEL=gemini-2.5-flash"},
		settings: map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false}
}`},
	},
	{
		name: "copilot", npm: "@github/copilot@1.0.102", canRefuseStop: true,
		headless: []string{"copilot", "--output-format", "json", "--allow-all", "-p"},
		env:      []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=URL/v1", "COPILOT_PROVIDER_API_KEY=none", "COPILOT_MODEL=scripted"},
	},
	{
		name: "opencode", npm: "opencode-ai@1.19.5",
		headless: []string{"opencode", "run", "--format", "json"},
		env:      []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"},
		settings: map[string]string{".config/opencode/opencode.json": `{
  "model": "scripted/m", "permission": "allow",
  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "URL/v1", "apiKey": "none"}, "models": {"m": {}}}}
}`},
	},
}

func clientNamed(name string) client {
	return clients[slices.IndexFunc(clients, func(c client) bool { return c.name == name })]
}

// clientsBin installs the clients in .tools, unless these very versions are there, and returns the folder of their programs.
var clientsBin = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(harness.Root(), ".tools", "clients")
	var packages []string
	for _, c := range clients {
		packages = append(packages, c.npm)
	}
	bin, stamp, want := filepath.Join(dir, "node_modules", ".bin"), filepath.Join(dir, "installed"), strings.Join(packages, "\n")
	if installed, _ := os.ReadFile(stamp); string(installed) == want {
		return bin, nil
	}
	args := append([]string{"install", "--prefix", dir, "--save-exact", "--no-package-lock", "--no-audit", "--no-fund"}, packages...)
	if out, err := exec.Command("npm", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("install the clients: %w\n%s", err, out)
	}
	return bin, os.WriteFile(stamp, []byte(want), 0o644)
})
