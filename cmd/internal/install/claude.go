package install

import "context"

const (
	claudeSettings = ".claude/settings.json"
	// claudeLocal is the only project file that Claude Code reads when it starts in a subfolder.
	claudeLocal = ".claude/settings.local.json"
)

var claude = runtime{
	name: "claude", programs: []string{"claude"}, traces: []string{".claude", "CLAUDE.md"}, skills: ".claude/skills",
	parts: claudeParts, clone: claudeCloneParts,
	guard:   claudeHooks(claudeSettings).guard(guardLine("claude")),
	payload: snakePayload("PreToolUse", "Bash"), obstacles: claudeObstacles,
	can: Abilities{Ask: true, Stop: true, Timeout: true, Subfolder: true},
}

func claudeHooks(path string) hookFile {
	return hookFile{
		path, []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "Stop", "SessionEnd"},
		func(_ string, guard bool) any { return group(blockingHandler("claude", guard)) },
	}
}

func claudeParts(p *project) []part {
	instructions := p.instructions("CLAUDE.md")
	if exists(p.shared.absolute("AGENTS.md")) {
		instructions.start = "@AGENTS.md\n" // Claude Code stops reading that file once this one exists
	}
	parts := append(claudeHooks(claudeSettings).parts(), instructions, file(".claude/agents/uah-reviewer.md", p.text("reviewer.md")))
	if p.LocalCommitted {
		parts = append(parts, claudeHooks(claudeLocal).parts()...)
	}
	return parts
}

// The hooks are the same in both files, so Claude Code runs each once.
func claudeCloneParts(p *project) []part {
	if p.LocalCommitted {
		return nil
	}
	return claudeHooks(p.clone.relative(p.shared.absolute(claudeLocal))).parts()
}

func claudeObstacles(_ context.Context, p *project) (found []Check) {
	// The most specific file that has the setting wins.
	for _, path := range []string{claudeLocal, claudeSettings, userPath("CLAUDE_CONFIG_DIR", ".claude", "settings.json")} {
		if off := p.setting(path, "disableAllHooks"); off != nil {
			if off == true {
				found = append(found, p.switchedOff(path, "disableAllHooks"))
			}
			break
		}
	}
	local := claudeHooks(claudeLocal).holds(p) == nil
	if !local {
		found = append(found, Check{Status: Warning, Detail: "in this clone it runs no hook when it starts in a subfolder", Next: "uah init"})
	}
	// Either file is enough at the root.
	var ignored []string
	for _, path := range []string{claudeSettings, claudeLocal} {
		if f, err := p.open(path); err == nil && p.has(path) && !f.StrictJSON() {
			ignored = append(ignored, path)
		}
	}
	for _, path := range ignored {
		status := Warning
		if len(ignored) == 2 || !local && path == claudeSettings {
			status = Failed
		}
		found = append(found, Check{Status: status, Detail: "it silently ignores all of " + path + ", which is not strict JSON", Next: "remove its comments and trailing commas"})
	}
	return found
}
