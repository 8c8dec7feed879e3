package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
)

// Hermes has no project settings. Its hooks are the user's, and stay silent outside governed repositories.
var hermes = runtime{
	name: "hermes", programs: []string{"hermes"}, traces: []string{".hermes.md"}, skills: sharedSkills,
	parts: func(p *project) []part {
		return append([]part{p.instructions(cmp.Or(p.Overlay, hermesInstructions[0]))}, hermesHooks(hermesSample, hookProgram+" hermes --if-governed").parts()...)
	},
	user: hermesUserParts, guard: hermesGuard,
	payload: snakePayload("pre_tool_call", "terminal"), obstacles: hermesObstacles,
	can: Abilities{Stop: true, Timeout: true, Subfolder: true, Gap: "it can be sent back only after an edit"},
}

// hermesSample holds the hooks for a person who would rather merge them by hand.
const hermesSample = ".uah/hermes-hooks.yaml"

// Hermes reads only the first of these that exists, so a new one could hide the user's.
var hermesInstructions = []string{".hermes.md", "AGENTS.override.md", "AGENTS.md", "CLAUDE.md"}

func hermesFile(name string) string { return userPath("HERMES_HOME", ".hermes", name) }

// Hermes uses no shell, so fail_closed does the work of a guard.
func hermesHooks(path, call string) hookFile {
	return hookFile{path, []string{"pre_tool_call", "post_tool_call", "pre_llm_call", "pre_verify", "on_session_finalize"}, func(_ string, guard bool) any {
		return struct {
			Command    string `json:"command"`
			Timeout    int    `json:"timeout"`
			FailClosed bool   `json:"fail_closed,omitempty"`
		}{call, hookSeconds, guard}
	}}
}

func hermesUserParts(*project) []part {
	call := userCall("hermes")
	hooks := hermesHooks(hermesFile("config.yaml"), call)
	parts := hooks.parts()
	for _, event := range hooks.events {
		parts = append(parts, listed(hermesFile("shell-hooks-allowlist.json"), map[string]string{"event": event, "command": call}, "approvals"))
	}
	return parts
}

var errHermesHooks = errors.New("it takes hooks only from the user's own config.yaml, where uah's are missing")

func hermesGuard(p *project) (string, error) {
	hooks, _ := p.setting(hermesFile("config.yaml"), "hooks", "pre_tool_call").([]any)
	for _, hook := range hooks {
		fields, _ := hook.(map[string]any)
		if command, _ := fields["command"].(string); strings.Contains(command, hookProgram) && fields["fail_closed"] == true && fields["matcher"] == nil {
			return command, nil
		}
	}
	return "", errHermesHooks
}

func hermesObstacles(_ context.Context, p *project) []Check {
	command, err := hermesGuard(p)
	if err != nil {
		return []Check{untrusted(err.Error(), "merge "+hermesSample+" into that file")}
	}
	approvals, _ := p.setting(hermesFile("shell-hooks-allowlist.json"), "approvals").([]any)
	accepted := slices.ContainsFunc(approvals, func(approval any) bool {
		fields, _ := approval.(map[string]any)
		return fields["event"] == "pre_tool_call" && fields["command"] == command
	})
	if !accepted && os.Getenv("HERMES_ACCEPT_HOOKS") != "1" && p.setting(hermesFile("config.yaml"), "hooks_auto_accept") != true {
		return []Check{untrusted("it skips hooks that have no consent", "accept them when Hermes asks")}
	}
	return nil
}
