package runtimes

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// HookProgram is what every installed hook runs.
	HookProgram = "uah-hook"
	// InstallLine installs both programs.
	InstallLine = "go install github.com/universal-agent-harness/uah/cmd/...@latest"
	// InstallPage gives every other way.
	InstallPage = "https://github.com/universal-agent-harness/uah/blob/main/docs/install.md"
	// HookSeconds is the timeout that hooks are installed with. It is above [Deadline].
	HookSeconds = 30
	// Launchers is the folder, in git's own, whose scripts lead to this machine's binaries.
	Launchers = "uah/bin"
)

// ShellQuote makes text one word of a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// userCall is for the user's own settings, which apply in every folder and may name this machine's paths.
func (p Project) userCall(runtime string) string {
	return shellWord(filepath.ToSlash(cmp.Or(p.Hook, HookProgram))) + " " + runtime + " --if-governed"
}

// shellWord quotes text only if it must.
func shellWord(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./-"
	if strings.Trim(text, plain) != "" {
		return ShellQuote(text)
	}
	return text
}

// FindProgram returns the absolute path of one of uah's binaries, or "". Its name in a folder
// of the search path is preferred to the one beside this program, since that outlives an upgrade.
func FindProgram(name, searchPath string) string {
	self, _ := os.Executable()
	for _, dir := range append(filepath.SplitList(searchPath), filepath.Dir(self)) {
		isLauncher := strings.HasSuffix(filepath.ToSlash(dir), "/"+Launchers) && strings.Contains(filepath.ToSlash(dir), ".git/")
		// npm puts this folder on the PATH only while it runs a command, and an agent can write to it.
		isNpms := strings.HasSuffix(filepath.ToSlash(dir), "/node_modules/.bin")
		if !filepath.IsAbs(dir) || isLauncher || isNpms {
			continue
		}
		if found, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return found
		}
	}
	return ""
}

// hookFile is a settings file that lists hooks by event, under "hooks".
type hookFile struct {
	path string
	// events start with the one before a tool call.
	events []string
	// entry makes one item of an event's list.
	entry func(form HookForm, event string, guard bool) any
}

func (h hookFile) parts(p Project) (parts []Part) {
	for i, event := range h.events {
		parts = append(parts, listed(h.path, h.entry(p.HookForm, event, i == 0), "hooks", event))
	}
	return parts
}

// check returns an error unless the file has every hook as it is rendered.
func (h hookFile) check(p Project) error {
	for i, want := range h.parts(p) {
		if holds, err := p.Holds(want); err != nil {
			return err
		} else if !holds {
			return fmt.Errorf("%s lacks the %s hook as uah init writes it", h.path, h.events[i])
		}
	}
	return nil
}

// handler is the hook that Claude Code defined and that Codex and Gemini CLI took up.
type handler struct {
	Type      string `json:"type"`
	Name      string `json:"name,omitempty"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func group(h handler) any { return object{"hooks": []handler{h}} }

func blockingHandler(form HookForm, runtime string, guard bool) handler {
	h := handler{Type: "command", Command: form.line(form.call(runtime), guard), Timeout: HookSeconds}
	if guard {
		h.OnFailure = "block"
	}
	return h
}

// claudeStyleProbe is the payload that [parseClaudeStyle] reads.
func claudeStyleProbe(event, tool, session, dir, command string) any {
	return object{
		"hook_event_name": event, "session_id": session, "cwd": dir,
		"tool_name": tool, "tool_input": object{"command": command},
	}
}
