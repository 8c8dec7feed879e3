package install

import (
	"context"
	"os"
)

var copilot = runtime{
	name: "copilot", programs: []string{"copilot"}, skills: sharedSkills,
	traces: []string{".github/copilot-instructions.md", ".github/copilot", ".github/hooks"},
	// Copilot reads every runtime's instruction file, so it gets the one that most of them share.
	parts: func(p *project) []part {
		return append([]part{set(copilotHooks.path, 1, "version"), p.instructions("AGENTS.md")}, copilotHooks.parts()...)
	},
	user:  func(p *project) []part { return []part{listed(copilotConfig(), p.Repo.Root, "trustedFolders")} },
	guard: copilotHooks.guard(copilotGuard),
	payload: func(dir, command string) any {
		return map[string]any{"sessionId": probeSession, "timestamp": 0, "cwd": dir, "toolName": "bash", "toolArgs": map[string]string{"command": command}}
	},
	obstacles: copilotObstacles,
	can:       Abilities{Ask: true, Stop: true, Subfolder: true},
}

// Copilot drops stderr, so the reason goes out as JSON. Without the exit code, a second JSON object would let the call run.
var copilotGuard = hookCall("copilot") + ` || { echo '{"permissionDecision":"deny","permissionDecisionReason":"` + missingText + `"}'; exit 2; }`

var copilotHooks = hookFile{
	".github/hooks/uah.json", []string{"preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "agentStop", "sessionEnd"},
	func(_ string, guard bool) any {
		line := hookLine(hookCall("copilot"), false)
		if guard {
			line = copilotGuard
		}
		return struct {
			Type       string `json:"type"`
			Bash       string `json:"bash"`
			PowerShell string `json:"powershell"`
			Timeout    int    `json:"timeoutSec"`
		}{"command", line, hookProgram + " copilot", hookSeconds}
	},
}

func copilotConfig() string { return userPath("COPILOT_HOME", ".copilot", "config.json") }

func copilotObstacles(_ context.Context, p *project) (found []Check) {
	for _, path := range []string{copilotHooks.path, ".github/copilot/settings.json", ".github/copilot/settings.local.json", userPath("COPILOT_HOME", ".copilot", "settings.json")} {
		if p.setting(path, "disableAllHooks") == true {
			found = append(found, p.switchedOff(path, "disableAllHooks"))
		}
	}
	trusted := os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true"
	folders, _ := p.setting(copilotConfig(), "trustedFolders").([]any)
	for _, folder := range folders {
		dir, _ := folder.(string)
		_, covers := below(dir, p.Repo.Root)
		trusted = trusted || covers
	}
	if !trusted {
		found = append(found, untrusted("until the folder is trusted, tools run and hooks do not", "trust the folder for good when Copilot asks"))
	}
	return found
}
