package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Client is a real agent, and how it runs offline with its own permission prompts off.
type Client struct {
	Name string
	// npm is the makers' package, at the version that docs/runtimes.md names.
	npm string
	// Headless is followed by the prompt.
	Headless []string
	// settings are files in the user's home, and env is variables. URL in either stands for the model's.
	settings map[string]string
	env      []string
	// CanRefuseStop is false for a client that exits before it can be sent back.
	CanRefuseStop bool
}

// Clients are the agents that are tested for real.
var Clients = []Client{
	{
		Name: "claude", npm: "@anthropic-ai/claude-code@2.1.358", CanRefuseStop: true,
		Headless: []string{"claude", "--output-format", "json", "--allowedTools", "Bash,Read,Write,Edit", "-p"},
		env:      []string{"ANTHROPIC_BASE_URL=URL", "ANTHROPIC_API_KEY=none", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0"},
	},
	{
		Name: "codex", npm: "@openai/codex@0.177.3", CanRefuseStop: true,
		Headless: []string{"codex", "exec", "--json", "--dangerously-bypass-approvals-and-sandbox"},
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
		Name: "gemini", npm: "@google/gemini-cli@0.72.0", CanRefuseStop: true,
		Headless: []string{"gemini", "-o", "json", "--yolo", "-p"},
		env:      []string{"GOOGLE_GEMINI_BASE_URL=URL", "GEMINI_API_KEY=none", "GEMINI_MODEL=gemini-2.5-flash"},
		settings: map[string]string{".gemini/settings.json": `{
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false},
  "general": {"enableAutoUpdate": false}
}`},
	},
	{
		Name: "copilot", npm: "@github/copilot@1.0.102", CanRefuseStop: true,
		Headless: []string{"copilot", "--output-format", "json", "--allow-all", "-p"},
		env:      []string{"COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL=URL/v1", "COPILOT_PROVIDER_API_KEY=none", "COPILOT_MODEL=scripted"},
	},
	{
		Name: "opencode", npm: "opencode-ai@1.19.5",
		Headless: []string{"opencode", "run", "--format", "json"},
		env:      []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "npm_config_offline=true"},
		settings: map[string]string{".config/opencode/opencode.json": `{
  "model": "scripted/m", "permission": "allow",
  "provider": {"scripted": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "URL/v1", "apiKey": "none"}, "models": {"m": {}}}}
}`},
	},
}

// ClientNamed returns the one of Clients that has this name.
func ClientNamed(name string) Client {
	return Clients[slices.IndexFunc(Clients, func(c Client) bool { return c.Name == name })]
}

// Connect points the client at the model at url. It writes the client's settings in home, and returns its variables.
func (c Client) Connect(home, url string) (env []string, err error) {
	for name, text := range c.settings {
		path := filepath.Join(home, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, `"URL`, `"`+url)), 0o644); err != nil {
			return nil, err
		}
	}
	for _, variable := range c.env {
		env = append(env, strings.Replace(variable, "=URL", "="+url, 1))
	}
	return env, nil
}

// ClientsBin installs the clients at these very versions, and returns the folder of their programs.
var ClientsBin = sync.OnceValues(func() (string, error) {
	var packages []string
	for _, c := range Clients {
		packages = append(packages, c.npm)
	}
	return InstallNpm("clients", packages...)
})

// InstallNpm installs packages in that folder of .tools, unless they are there, and returns the folder of their programs.
func InstallNpm(folder string, packages ...string) (string, error) {
	dir := filepath.Join(Root(), ".tools", folder)
	bin, stamp, want := filepath.Join(dir, "node_modules", ".bin"), filepath.Join(dir, "installed"), strings.Join(packages, "\n")
	if installed, _ := os.ReadFile(stamp); string(installed) == want {
		return bin, nil
	}
	args := append([]string{"install", "--prefix", dir, "--save-exact", "--no-package-lock", "--no-audit", "--no-fund"}, packages...)
	if out, err := exec.Command("npm", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("install %s: %w\n%s", strings.Join(packages, ", "), err, out)
	}
	return bin, os.WriteFile(stamp, []byte(want), 0o644)
}
