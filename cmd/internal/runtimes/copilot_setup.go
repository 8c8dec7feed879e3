package runtimes

import (
	"context"
	"os"
)

// Copilot drops stderr, so the reason goes out as JSON. Without the exit code, a second JSON object would let the call run.
func copilotBlock(form HookForm) string {
	return `echo '{"permissionDecision":"deny","permissionDecisionReason":"` + form.Missing() + `"}'; exit 2`
}

func copilotGuardLine(form HookForm) string {
	return form.call("copilot") + " || { " + copilotBlock(form) + "; }"
}

func copilotPowerShell(form HookForm, guard bool) string {
	const call = HookProgram + " copilot"
	if !guard || form == firstHookForm {
		return call
	}
	return "try { " + call + " } catch { }; if ($LASTEXITCODE -ne 0) { " + copilotBlock(form) + " }"
}

var copilotHooks = hookFile{
	".github/hooks/uah.json", []string{"preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "agentStop", "sessionEnd"},
	func(form HookForm, _ string, guard bool) any {
		line := form.line(form.call("copilot"), false)
		if guard {
			line = copilotGuardLine(form)
		}
		return struct {
			Type       string `json:"type"`
			Bash       string `json:"bash"`
			PowerShell string `json:"powershell"`
			Timeout    int    `json:"timeoutSec"`
		}{"command", line, copilotPowerShell(form, guard), HookSeconds}
	},
}

// Copilot reads every runtime's instruction file, so it gets the one that most of them share.
func copilotParts(p Project) []Part {
	return append([]Part{set(copilotHooks.path, 1, "version"), p.instructions("AGENTS.md")}, copilotHooks.parts(p)...)
}

func copilotFile(p Project, name string) string { return p.userFile("COPILOT_HOME", ".copilot", name) }

func copilotTrust(p Project) []Part {
	parts := []Part{listed(copilotFile(p, "config.json"), p.Root, "trustedFolders")}
	if p.launches() {
		parts = append(parts, copilotRule(p))
	}
	return parts
}

func copilotGuard(p Project) (string, error) {
	return copilotGuardLine(p.HookForm), copilotHooks.check(p)
}

func copilotProbe(session, dir, command string) any {
	return object{"sessionId": session, "timestamp": 0, "cwd": dir, "toolName": "bash", "toolArgs": object{"command": command}}
}

func copilotObstacles(_ context.Context, p Project) (found []Obstacle) {
	for _, path := range []string{copilotHooks.path, ".github/copilot/settings.json", ".github/copilot/settings.local.json", copilotFile(p, "settings.json")} {
		if p.Setting(path, "disableAllHooks") == true {
			found = append(found, p.switchedOff(path, "disableAllHooks"))
		}
	}
	trusted := os.Getenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS") == "true"
	folders, _ := p.Setting(copilotFile(p, "config.json"), "trustedFolders").([]any)
	for _, folder := range folders {
		dir, _ := folder.(string)
		trusted = trusted || p.isIn(dir)
	}
	if !trusted {
		found = append(found, untrusted("until the folder is trusted, tools run and hooks do not", "trust the folder for good when Copilot asks"))
	}
	return found
}
