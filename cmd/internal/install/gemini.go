package install

import (
	"context"
	"os"
	"path/filepath"
)

const geminiSettings = ".gemini/settings.json"

var gemini = runtime{
	name: "gemini", programs: []string{"gemini"}, traces: []string{".gemini", "GEMINI.md"}, skills: sharedSkills,
	parts: func(p *project) []part {
		return append(geminiHooks(geminiSettings, hookCall("gemini")).parts(), p.instructions("GEMINI.md"))
	},
	user: func(p *project) []part {
		return append(geminiUserHooks().parts(), set(geminiFile("trustedFolders.json"), "TRUST_FOLDER", p.Repo.Root))
	},
	guard:   geminiHooks(geminiSettings, hookCall("gemini")).guard(guardLine("gemini")),
	payload: snakePayload("BeforeTool", "run_shell_command"), obstacles: geminiObstacles,
	can: Abilities{Stop: true, Gap: "in a subfolder it runs only the user's own hooks, which uah init --user adds"},
}

func geminiFile(name string) string { return userPath("GEMINI_CLI_HOME", "", ".gemini/"+name) }

func geminiHooks(path, call string) hookFile {
	return hookFile{path, []string{"BeforeTool", "AfterTool", "SessionStart", "AfterAgent", "SessionEnd"}, func(_ string, guard bool) any {
		return group(handler{Type: "command", Name: "uah", Command: hookLine(call, guard), Timeout: hookSeconds * 1000})
	}}
}

// geminiUserHooks are the only ones that Gemini CLI loads when it starts in a subfolder.
func geminiUserHooks() hookFile {
	return geminiHooks(geminiFile("settings.json"), userCall("gemini"))
}

func geminiObstacles(_ context.Context, p *project) (found []Check) {
	for _, path := range []string{geminiSettings, geminiFile("settings.json")} {
		if p.setting(path, "hooksConfig", "enabled") == false {
			found = append(found, p.switchedOff(path, "hooksConfig.enabled"))
		}
		if contains(p.setting(path, "hooksConfig", "disabled"), "uah") {
			found = append(found, p.switchedOff(path, "hooksConfig.disabled"))
		}
	}
	if !geminiTrusts(p) {
		found = append(found, untrusted("it loads no hook in a folder that is not trusted", "trust the folder when Gemini CLI asks"))
	} else if geminiUserHooks().holds(p) != nil {
		found = append(found, Check{Status: Warning, Detail: "it runs no hook when it starts in a subfolder", Next: "uah init --user"})
	}
	return found
}

// geminiTrusts goes by the rule for the nearest folder.
func geminiTrusts(p *project) bool {
	if os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") == "true" || p.setting(geminiFile("settings.json"), "security", "folderTrust", "enabled") == false {
		return true
	}
	rules, _ := p.setting(geminiFile("trustedFolders.json")).(map[string]any)
	nearest, trusted := "", false
	for dir, rule := range rules {
		covered := dir
		if rule == "TRUST_PARENT" {
			covered = filepath.Dir(dir)
		}
		if _, ok := below(covered, p.Repo.Root); ok && len(dir) > len(nearest) {
			nearest, trusted = dir, rule != "DO_NOT_TRUST"
		}
	}
	return trusted
}
