package runtimes

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// hermesSample holds the hooks for a person who would rather merge them by hand.
const hermesSample = ".uah/hermes-hooks.yaml"

// Hermes reads only the first of these that exists, so a new one could hide the user's.
var hermesInstructions = []string{".hermes.md", "AGENTS.override.md", "AGENTS.md", "CLAUDE.md"}

func hermesFile(p Project, name string) string { return p.userFile("HERMES_HOME", ".hermes", name) }

// Hermes uses no shell, so fail_closed does the work of a guard.
func hermesHooks(path, call string) hookFile {
	return hookFile{path, []string{"pre_tool_call", "post_tool_call", "pre_llm_call", "pre_verify", "on_session_finalize"}, func(_ HookForm, _ string, guard bool) any {
		return struct {
			Command    string `json:"command"`
			Timeout    int    `json:"timeout"`
			FailClosed bool   `json:"fail_closed,omitempty"`
		}{call, HookSeconds, guard}
	}}
}

func detectHermes(p Project) {
	if p.Overlay == "" {
		p.Overlay = hermesInstructions[max(slices.IndexFunc(hermesInstructions, p.Has), 0)]
	}
}

func hermesParts(p Project) []Part {
	sample := hermesHooks(hermesSample, HookProgram+" hermes --if-governed")
	return append([]Part{p.instructions(cmp.Or(p.Overlay, hermesInstructions[0]))}, sample.parts(p)...)
}

// Hermes has no project settings. Its hooks are the user's, and stay silent outside governed repositories.
func hermesUserParts(p Project) []Part {
	call := p.userCall("hermes")
	hooks := hermesHooks(hermesFile(p, "config.yaml"), call)
	parts := hooks.parts(p)
	for _, event := range hooks.events {
		parts = append(parts, listed(hermesFile(p, "shell-hooks-allowlist.json"), object{"event": event, "command": call}, "approvals"))
	}
	return parts
}

func hermesGuard(p Project) (string, error) {
	hooks, _ := p.Setting(hermesFile(p, "config.yaml"), "hooks", "pre_tool_call").([]any)
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		if command, _ := fields["command"].(string); strings.Contains(command, HookProgram) && fields["fail_closed"] == true && fields["matcher"] == nil {
			return command, nil
		}
	}
	return "", errors.New("it takes hooks only from the user's own config.yaml, where uah's are missing")
}

func hermesProbe(session, dir, command string) any {
	return claudeStyleProbe("pre_tool_call", "terminal", session, dir, command)
}

func hermesObstacles(_ context.Context, p Project) []Obstacle {
	command, err := hermesGuard(p)
	if err != nil {
		return []Obstacle{untrusted(err.Error(), "merge "+hermesSample+" into that file")}
	}
	approvals, _ := p.Setting(hermesFile(p, "shell-hooks-allowlist.json"), "approvals").([]any)
	accepted := slices.ContainsFunc(approvals, func(approval any) bool {
		fields, _ := approval.(map[string]any)
		return fields["event"] == "pre_tool_call" && fields["command"] == command
	})
	if !accepted && os.Getenv("HERMES_ACCEPT_HOOKS") != "1" && p.Setting(hermesFile(p, "config.yaml"), "hooks_auto_accept") != true {
		return []Obstacle{untrusted("it skips hooks that have no consent", "accept them when Hermes asks")}
	}
	return nil
}
