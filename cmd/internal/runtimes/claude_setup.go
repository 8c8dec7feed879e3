package runtimes

import (
	"context"
	"slices"
)

const (
	claudeSettings = ".claude/settings.json"
	// claudeLocal is the only project file that Claude Code reads when it starts in a subfolder.
	claudeLocal = ".claude/settings.local.json"
)

func claudeHooks(path string) hookFile {
	return hookFile{
		path, []string{"PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "Stop", "SessionEnd"},
		func(form HookForm, _ string, guard bool) any { return group(blockingHandler(form, "claude", guard)) },
	}
}

func detectClaude(p Project) {
	p.LocalCommitted = p.LocalCommitted || p.Tracks(claudeLocal)
}

func claudeParts(p Project) []Part {
	instructions := p.instructions("CLAUDE.md")
	if p.Has("AGENTS.md") {
		instructions.Start = "@AGENTS.md\n" // Claude Code stops reading that file once this one exists
	}
	parts := append(claudeHooks(claudeSettings).parts(p), instructions, file(".claude/agents/uah-reviewer.md", p.Text("reviewer.md")))
	if p.LocalCommitted {
		parts = append(parts, claudeHooks(claudeLocal).parts(p)...)
	}
	return parts
}

// The hooks are the same in both files, so Claude Code runs each once.
func claudeCloneParts(p Project) []Part {
	if p.LocalCommitted {
		return nil
	}
	return slices.Concat(claudeHooks(claudeLocal).parts(p), claudeRouteParts(p), claudeSandboxParts(p))
}

func claudeGuard(p Project) (string, error) {
	return p.HookForm.guard("claude"), claudeHooks(claudeSettings).check(p)
}

func claudeProbe(session, dir, command string) any {
	return claudeStyleProbe("PreToolUse", "Bash", session, dir, command)
}

// claudeFiles start with the most specific.
func claudeFiles(p Project) []string {
	return []string{claudeLocal, claudeSettings, p.userFile("CLAUDE_CONFIG_DIR", ".claude", "settings.json")}
}

// claudeSetting returns a setting from the most specific file that has it.
func claudeSetting(p Project, keys ...string) (value any, path string) {
	for _, path := range claudeFiles(p) {
		if value := p.Setting(path, keys...); value != nil {
			return value, path
		}
	}
	return nil, ""
}

func claudeObstacles(_ context.Context, p Project) (found []Obstacle) {
	if off, path := claudeSetting(p, "disableAllHooks"); off == true {
		found = append(found, p.switchedOff(path, "disableAllHooks"))
	}
	local := claudeHooks(claudeLocal).check(p) == nil
	if !local {
		found = append(found, Obstacle{Partial: true, Detail: "in this clone it runs no hook when it starts in a subfolder", Next: "uah init"})
	}
	var ignored []string
	for _, path := range []string{claudeSettings, claudeLocal} {
		if p.Has(path) && !p.StrictJSON(path) {
			ignored = append(ignored, path)
		}
	}
	for _, path := range ignored {
		// Either file is enough at the root.
		found = append(found, Obstacle{
			Partial: len(ignored) == 1 && (local || path == claudeLocal),
			Detail:  "it silently ignores all of " + path + ", which is not strict JSON",
			Next:    "remove its comments and trailing commas",
		})
	}
	return found
}
