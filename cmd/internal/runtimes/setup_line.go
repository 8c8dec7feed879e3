package runtimes

// HookForm is a version of the shell lines that hooks are installed with. A repository keeps the form that it
// began with, because Codex silently skips a hook whose text has changed until each teammate trusts it again.
type HookForm int

const (
	firstHookForm HookForm = 0
	// NewestHookForm starts no process to find this clone's launchers, and says how to install uah without Go.
	NewestHookForm HookForm = 2
)

// Missing is what an agent reads when its hook could not run.
func (f HookForm) Missing() string {
	return "uah-hook failed or is not installed. Ask a person to run: " + InstallLine + " && uah init" + f.OtherWays()
}

// OtherWays follows [InstallLine] in a message.
func (f HookForm) OtherWays() string {
	if f == firstHookForm {
		return ""
	}
	return " (without Go, see " + InstallPage + ")"
}

// Finding is a shell command that makes program reachable from a minimal PATH, with no
// machine's path in its text. It costs a client with the usual PATH nothing.
func (f HookForm) Finding(program string) string { return f.findingFrom("$PWD", program) }

// findingFrom looks for the launchers of the worktree that holds dir, which is a word of the shell.
func (f HookForm) findingFrom(dir, program string) string {
	const usual = `:$HOME/go/bin:$HOME/.local/bin"`
	orElse := "command -v " + program + " >/dev/null || "
	if f == firstHookForm {
		return orElse + `PATH="$PATH:$(git rev-parse --git-common-dir 2>/dev/null)/` + Launchers + usual
	}
	// Only a subfolder or a linked worktree needs git to say where its own folder is.
	askGit := `PATH="$PATH:$(git -C "` + dir + `" rev-parse --path-format=absolute --git-common-dir 2>/dev/null)/` + Launchers + usual
	return orElse + `{ PATH="$PATH:` + dir + "/.git/" + Launchers + `"; ` + orElse + askGit + "; }"
}

func (f HookForm) call(runtime string) string {
	dir := "$PWD"
	if runtime == "claude" {
		dir = "${CLAUDE_PROJECT_DIR:-$PWD}" // its hooks run wherever the agent has gone with cd
	}
	return f.findingFrom(dir, HookProgram) + "; " + HookProgram + " " + runtime
}

// line is what a runtime runs. With exit code 2, uah-hook has given its own reason. Any other failure
// would let a tool call run, so the guard before one turns it into a block. On other events it is dropped,
// because Codex and Gemini CLI try again and again to stop while that hook fails.
func (f HookForm) line(call string, guard bool) string {
	if guard {
		return call + " || { [ $? = 2 ] || echo '" + f.Missing() + "' >&2; exit 2; }"
	}
	return call + " || { [ $? != 2 ] || exit 2; }"
}

func (f HookForm) guard(runtime string) string { return f.line(f.call(runtime), true) }
