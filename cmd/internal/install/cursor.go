package install

import "context"

var cursor = runtime{
	name: "cursor", programs: []string{"cursor", "cursor-agent"}, traces: []string{".cursor", ".cursorrules"}, skills: sharedSkills,
	parts: func(p *project) []part {
		return append([]part{set(cursorHooks.path, 1, "version"), p.instructions("AGENTS.md")}, cursorHooks.parts()...)
	},
	guard: cursorHooks.guard(guardLine("cursor")),
	payload: func(dir, command string) any {
		return map[string]any{
			"hook_event_name": "preToolUse", "conversation_id": probeSession, "cursor_version": "0", "workspace_roots": []string{dir},
			"cwd": dir, "tool_name": "Shell", "tool_input": map[string]string{"command": command},
		}
	},
	obstacles: func(_ context.Context, p *project) []Check {
		if resolved, _ := p.shared.resolve(cursorHooks.path); resolved != cursorHooks.path {
			return []Check{{Status: Failed, Detail: "it ignores " + cursorHooks.path + " behind a symbolic link", Next: "replace the link with a copy"}}
		}
		return nil
	},
	can: Abilities{Stop: true, Timeout: true, Gap: "with --print it runs no stop hook"},
}

var cursorHooks = hookFile{
	".cursor/hooks.json", []string{"preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "stop", "sessionEnd"},
	func(_ string, guard bool) any {
		return struct {
			Command    string `json:"command"`
			Timeout    int    `json:"timeout"`
			FailClosed bool   `json:"failClosed,omitempty"`
		}{hookLine(hookCall("cursor"), guard), hookSeconds, guard}
	},
}
