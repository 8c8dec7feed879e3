package runtimes

import (
	"context"
	"os"
	"path/filepath"
)

const geminiSettings = ".gemini/settings.json"

func geminiFile(p Project, name string) string {
	return p.userFile("GEMINI_CLI_HOME", "", ".gemini/"+name)
}

func geminiHooks(path string, form HookForm, call string) hookFile {
	return hookFile{path, []string{"BeforeTool", "AfterTool", "SessionStart", "AfterAgent", "SessionEnd"}, func(_ HookForm, _ string, guard bool) any {
		return group(handler{Type: "command", Name: "uah", Command: form.line(call, guard), Timeout: HookSeconds * 1000})
	}}
}

// geminiUserHooks are the only ones that Gemini CLI loads when it starts in a subfolder.
// All of a user's repositories share them, so they keep one form.
func geminiUserHooks(p Project) hookFile {
	return geminiHooks(geminiFile(p, "settings.json"), firstHookForm, p.userCall("gemini"))
}

func geminiParts(p Project) []Part {
	return append(geminiHooks(geminiSettings, p.HookForm, p.HookForm.call("gemini")).parts(p), p.instructions("GEMINI.md"))
}

func geminiUserParts(p Project) []Part {
	return append(geminiUserHooks(p).parts(p), set(geminiFile(p, "trustedFolders.json"), "TRUST_FOLDER", p.Root))
}

func geminiGuard(p Project) (string, error) {
	return p.HookForm.guard("gemini"), geminiHooks(geminiSettings, p.HookForm, p.HookForm.call("gemini")).check(p)
}

func geminiProbe(session, dir, command string) any {
	return claudeStyleProbe("BeforeTool", "run_shell_command", session, dir, command)
}

func geminiObstacles(_ context.Context, p Project) (found []Obstacle) {
	for _, path := range []string{geminiSettings, geminiFile(p, "settings.json")} {
		if p.Setting(path, "hooksConfig", "enabled") == false {
			found = append(found, p.switchedOff(path, "hooksConfig.enabled"))
		}
		if contains(p.Setting(path, "hooksConfig", "disabled"), "uah") {
			found = append(found, p.switchedOff(path, "hooksConfig.disabled"))
		}
	}
	if !geminiTrusts(p) {
		found = append(found, untrusted("it loads no hook in a folder that is not trusted", "trust the folder when Gemini CLI asks"))
	} else if geminiUserHooks(p).check(p) != nil {
		found = append(found, Obstacle{Partial: true, Detail: "it runs no hook when it starts in a subfolder", Next: UserStep})
	}
	return found
}

// geminiTrusts goes by the rule for the nearest folder.
func geminiTrusts(p Project) bool {
	if os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || p.Setting(geminiFile(p, "settings.json"), "security", "folderTrust", "enabled") == false {
		return true
	}
	rules, _ := p.Setting(geminiFile(p, "trustedFolders.json")).(map[string]any)
	nearest, trusted := "", false
	for dir, rule := range rules {
		covered := dir
		if rule == "TRUST_PARENT" {
			covered = filepath.Dir(dir)
		}
		if p.isIn(covered) && len(dir) > len(nearest) {
			nearest, trusted = dir, rule != "DO_NOT_TRUST"
		}
	}
	return trusted
}
