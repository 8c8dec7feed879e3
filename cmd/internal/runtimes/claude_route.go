package runtimes

import (
	"os"
	"path/filepath"
	"strings"
)

// Claude Code puts the program that this variable names before every shell that it starts.
// The call itself stays as it is, and so do the user's rules and prompts.
const claudePrefix = "CLAUDE_CODE_SHELL_PREFIX"

// claudeScript is that program. It must be one word, because MCP servers are started through it with no shell.
const claudeScript = "claude-shell"

// claudeEnding is how Claude Code's own text round a tool's line ends, before the file that keeps the shell's folder.
const claudeEnding = " && pwd -P >| "

func claudeRouteScript(p Project) Part {
	return p.script(claudeScript, `# Claude Code starts every shell through this. A tool's command is confined. Hooks and MCP servers run as they are.
case $1 in *'`+claudeEnding+`'*) exec `+ShellQuote(p.Hook)+` `+ShellVerb+` claude "$1" ;; esac
exec /bin/sh -c "$1"
`)
}

func claudeRouteParts(p Project) []Part {
	if !p.launches() || claudeOwnPrefix(p) != "" {
		return nil
	}
	script := claudeRouteScript(p)
	return []Part{script, set(claudeLocal, script.Path, "env", claudePrefix)}
}

// claudeOwnPrefix says where the user has set a prefix of their own, which uah's would replace.
func claudeOwnPrefix(p Project) string {
	isOwn := func(prefix any) bool {
		text, _ := prefix.(string)
		return text != "" && filepath.Base(text) != claudeScript
	}
	for _, path := range claudeFiles(p) {
		if isOwn(p.Setting(path, "env", claudePrefix)) {
			return p.Show(path)
		}
	}
	if isOwn(os.Getenv(claudePrefix)) {
		return "your environment"
	}
	return ""
}

// claudeSandboxParts write the plan into Claude Code's sandbox, if that is on or is the only way to confine.
// A sandbox that the user has switched on only gets narrower.
func claudeSandboxParts(p Project) (parts []Part) {
	if p.Confinement == nil {
		return nil
	}
	list := func(key string, paths []string) {
		for _, path := range paths {
			parts = append(parts, listed(claudeLocal, path, "sandbox", "filesystem", key))
		}
	}
	plan := p.Confinement.Plan
	enabled, where := claudeSetting(p, "sandbox", "enabled")
	prompts := set(claudeLocal, false, "sandbox", "autoAllowBashIfSandboxed")
	if p.Confinement.OwnSandbox && (enabled == nil || enabled == true && where == claudeLocal && !p.lacks(prompts)) {
		parts = append(parts, set(claudeLocal, true, "sandbox", "enabled"), prompts, set(claudeLocal, true, "sandbox", "network", "allowLocalBinding"))
		list("allowWrite", plan.Write)
		list("allowRead", plan.Read)
	} else if enabled != true {
		return nil
	}
	list("denyRead", plan.Hide)
	list("denyWrite", plan.ReadOnly)
	return parts
}

func claudeHolding(p Project) Holding {
	enabled, _ := claudeSetting(p, "sandbox", "enabled")
	switch prefix, _ := claudeSetting(p, "env", claudePrefix); {
	case p.LocalCommitted:
		return Holding{Detail: claudeLocal + " is committed, so it cannot hold this machine's paths", Next: "git rm --cached " + claudeLocal + ", then: uah uninstall && uah init"}
	case enabled == true && contains(p.Setting(claudeLocal, "sandbox", "filesystem", "denyWrite"), filepath.Join(p.Root, ".uah")):
		return Holding{Holder: Sandbox, Detail: "its own sandbox holds the plan as it was at the last uah init"}
	case enabled == true:
		return Holding{Detail: "its own sandbox is on, and lacks the plan", Next: "uah init"}
	case !p.launches():
		return Holding{Detail: "its own sandbox is off"}
	case claudeOwnPrefix(p) != "":
		return Holding{Detail: claudePrefix + " is already set, in " + claudeOwnPrefix(p), Next: "remove it, then: uah init"}
	case prefix != claudeRouteScript(p).Path || p.lacks(claudeRouteScript(p)):
		return Holding{Detail: "in this clone its commands are not handed to uah", Next: "uah init"}
	}
	return Holding{Holder: Launcher}
}

func claudeHolder(e Event, s Surroundings) Holder {
	local := readJSON(filepath.Join(s.Root, claudeLocal))
	files := []object{local, readJSON(filepath.Join(s.Root, claudeSettings)), readJSON(s.userFile("CLAUDE_CONFIG_DIR", ".claude", "settings.json"))}
	var enabled any
	leaves := e.Call.input.nonZero("dangerouslyDisableSandbox")
	for _, settings := range files {
		if enabled == nil {
			enabled = settings.at("sandbox.enabled")
		}
		for _, excluded := range settings.texts("sandbox.excludedCommands") {
			program, _, _ := strings.Cut(strings.ReplaceAll(excluded, ":", " "), " ")
			leaves = leaves || strings.Contains(e.Call.Command, program)
		}
	}
	switch {
	case enabled == true && !leaves && contains(local.at("sandbox.filesystem.denyWrite"), filepath.Join(s.Root, ".uah")):
		return Sandbox
	case enabled != true && s.Getenv(claudeSandboxMark) == "" && filepath.Base(s.Getenv(claudePrefix)) == claudeScript:
		return Launcher
	}
	return Nothing
}

// claudeSandboxMark is set inside Claude Code's sandbox.
const claudeSandboxMark = "SANDBOX_RUNTIME"

// unwrapClaude finds the tool's line in: … && eval 'LINE' < /dev/null && pwd -P >| FILE
func unwrapClaude(text string) Command {
	c := Command{Line: text, Shell: posixShell(os.Getenv("SHELL")), After: text, Sandboxed: os.Getenv(claudeSandboxMark) != ""}
	end := strings.LastIndex(text, claudeEnding)
	if end < 0 {
		return c
	}
	folderFile := text[end+len(claudeEnding):]
	if unquoted, rest := unquoteWord(folderFile); rest == "" {
		folderFile = unquoted
	}
	c.Write = []string{folderFile}
	// The line may hold the same words, so the one that counts is the first whose quotes reach the ending.
	const eval = "eval "
	for start := 0; ; start += len(eval) {
		i := strings.Index(text[start:end], eval)
		if i < 0 {
			return c
		}
		start += i
		line, rest := unquoteWord(text[start+len(eval) : end])
		if word, _, _ := strings.Cut(rest, " "); line == "" && !strings.ContainsAny(word, "$`'\"\\;&|<>()\n") {
			line, rest = word, rest[len(word):] // A line of one plain word is not quoted.
		}
		if line != "" && (rest == "" || rest == " < /dev/null") {
			c.Line, c.Before, c.After = line, text[:start], text[start:]
			return c
		}
	}
}
