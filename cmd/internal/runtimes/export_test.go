package runtimes

import "testing"

// acme is a runtime that only this file knows of. It borrows Claude Code's protocol, under names of its own.
var acme = Runtime{
	Name: "acme", marks: "ACME_AGENT", sessionMark: "ACME_SESSION",
	parse: func(p object) (Event, error) {
		return parseClaudeStyle(p, stages{{PreTool, "before"}}, tools{{names: "run", kind: shell, command: "command"}})
	},
	reply: replyHermes,
	Setup: Setup{
		Traces: []string{".acme"}, Skills: ".acme/skills",
		Shared: func(p Project) []Part { return append(acmeHooks.parts(p), p.instructions("ACME.md")) },
		Guard:  func(p Project) (string, error) { return p.HookForm.guard("acme"), acmeHooks.check(p) },
		Probe: func(session, dir, command string) any {
			return claudeStyleProbe("before", "run", session, dir, command)
		},
	},
	Headless: Headless{
		Command: `printf {"spent":7}`,
		read:    func(r *Report, d object) { d.add(&r.InputTokens, "spent") },
	},
}

var acmeHooks = hookFile{".acme/hooks.json", []string{"before"}, func(form HookForm, _ string, _ bool) any { return form.guard("acme") }}

// RegisterAcme adds the made-up runtime to the one list, until the test ends.
func RegisterAcme(t *testing.T) {
	known := all
	all = append([]*Runtime{&acme}, known...)
	t.Cleanup(func() { all = known })
}
