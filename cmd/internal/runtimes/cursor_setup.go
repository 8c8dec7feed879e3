package runtimes

import "context"

var cursorHooks = hookFile{
	".cursor/hooks.json", []string{"preToolUse", "postToolUse", "postToolUseFailure", "sessionStart", "stop", "sessionEnd"},
	func(form HookForm, _ string, guard bool) any {
		return struct {
			Command    string `json:"command"`
			Timeout    int    `json:"timeout"`
			FailClosed bool   `json:"failClosed,omitempty"`
		}{form.line(form.call("cursor"), guard), HookSeconds, guard}
	},
}

func cursorParts(p Project) []Part {
	return append([]Part{set(cursorHooks.path, 1, "version"), p.instructions("AGENTS.md")}, cursorHooks.parts(p)...)
}

func cursorGuard(p Project) (string, error) { return p.HookForm.guard("cursor"), cursorHooks.check(p) }

func cursorProbe(session, dir, command string) any {
	return object{
		"hook_event_name": "preToolUse", "conversation_id": session, "cursor_version": "0", "workspace_roots": []string{dir},
		"cwd": dir, "tool_name": "Shell", "tool_input": object{"command": command},
	}
}

func cursorObstacles(_ context.Context, p Project) []Obstacle {
	if p.Linked(cursorHooks.path) {
		return []Obstacle{{Detail: "it ignores " + cursorHooks.path + " behind a symbolic link", Next: "replace the link with a copy"}}
	}
	return nil
}
