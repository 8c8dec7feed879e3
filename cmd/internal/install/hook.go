package install

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/install/edit"
)

const (
	hookProgram = "uah-hook"
	installLine = "go install github.com/universal-agent-harness/uah/cmd/...@latest"
	missingText = "uah-hook failed or is not installed. Ask a person to run: " + installLine + " && uah init"

	// hookSeconds is above uah-hook's own deadline.
	hookSeconds = 30

	// launchers is the folder, in git's own, whose scripts lead to this machine's binaries.
	launchers = "uah/bin"
)

// finding makes program reachable from a minimal PATH, with no machine's path in the text.
// It costs a client with the usual PATH nothing.
func finding(program string) string {
	return "command -v " + program + ` >/dev/null || PATH="$PATH:$(git rev-parse --git-common-dir 2>/dev/null)/` + launchers + `:$HOME/go/bin:$HOME/.local/bin"`
}

func hookCall(runtime string) string {
	return finding(hookProgram) + "; " + hookProgram + " " + runtime
}

// hookLine is what a runtime runs. With exit code 2, uah-hook has given its own reason. Any other failure
// would let a tool call run, so the guard before one turns it into a block. On other events it is dropped,
// because Codex and Gemini CLI try again and again to stop while that hook fails.
func hookLine(call string, guard bool) string {
	if guard {
		return call + " || { [ $? = 2 ] || echo '" + missingText + "' >&2; exit 2; }"
	}
	return call + " || { [ $? != 2 ] || exit 2; }"
}

func guardLine(runtime string) string { return hookLine(hookCall(runtime), true) }

// userCall is for the user's own settings, which apply in every folder and may name this machine's paths.
func userCall(runtime string) string {
	path := filepath.ToSlash(cmp.Or(program(hookProgram), hookProgram))
	if !plainWord.MatchString(path) {
		path = shellQuote(path)
	}
	return path + " " + runtime + " --if-governed"
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// hookFile is a settings file that lists hooks by event, under "hooks".
type hookFile struct {
	path string
	// events start with the one before a tool call.
	events []string
	// entry makes one item of an event's list.
	entry func(event string, guard bool) any
}

func (h hookFile) parts() (parts []part) {
	for i, event := range h.events {
		parts = append(parts, listed(h.path, h.entry(event, i == 0), "hooks", event))
	}
	return parts
}

// holds returns an error unless the file on disk has every hook as it is rendered.
func (h hookFile) holds(p *project) error {
	f, err := p.open(h.path)
	if err != nil {
		return err
	}
	for _, want := range h.parts() {
		if has, err := f.Has(want.entry); err != nil {
			return err
		} else if !has {
			return fmt.Errorf("%s lacks the %s hook as uah init writes it", h.path, want.entry.Path[1])
		}
	}
	return nil
}

// guard is for [runtime.guard]. It gives line only if the file holds it, so a probe never runs a stranger's command.
func (h hookFile) guard(line string) func(*project) (string, error) {
	return func(p *project) (string, error) { return line, h.holds(p) }
}

// handler is the hook that Claude Code defined and that Codex and Gemini CLI took up.
type handler struct {
	Type      string `json:"type"`
	Name      string `json:"name,omitempty"`
	Command   string `json:"command"`
	Timeout   int    `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func group(h handler) any { return map[string]any{"hooks": []handler{h}} }

func blockingHandler(runtime string, guard bool) handler {
	h := handler{Type: "command", Command: hookLine(hookCall(runtime), guard), Timeout: hookSeconds}
	if guard {
		h.OnFailure = "block"
	}
	return h
}

// snakePayload is the payload that goes with [handler].
func snakePayload(event, tool string) func(dir, command string) any {
	return func(dir, command string) any {
		return map[string]any{
			"hook_event_name": event, "session_id": probeSession, "cwd": dir,
			"tool_name": tool, "tool_input": map[string]string{"command": command},
		}
	}
}

// program returns the absolute path of one of uah's binaries, or "". The PATH's name for it
// is preferred, since that one outlives an upgrade.
func program(name string) string {
	onPath, _ := exec.LookPath(name)
	self, _ := os.Executable()
	beside, _ := exec.LookPath(filepath.Join(filepath.Dir(self), name))
	if filepath.Base(filepath.Dir(filepath.Dir(onPath))) == "uah" && strings.Contains(filepath.ToSlash(onPath), "/.git/") {
		onPath = "" // a launcher must not lead to itself
	}
	return cmp.Or(onPath, beside)
}

func launcherParts() (parts []part) {
	for _, name := range []string{"uah", hookProgram} {
		if path := program(name); path != "" {
			launcher := file(launchers+"/"+name, "#!/bin/sh\nexec "+shellQuote(filepath.ToSlash(path))+` "$@"`+"\n")
			launcher.executable = true
			parts = append(parts, launcher)
		}
	}
	return parts
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (p *project) siteOf(path string) *site {
	if filepath.IsAbs(path) {
		return p.user
	}
	return p.shared
}

// open reads a file as it is on disk or, while a plan is being made, as it will be. A missing file is empty.
func (p *project) open(path string) (*edit.File, error) {
	s := p.siteOf(path)
	data, _, err := s.read(path)
	if err != nil {
		return nil, err
	}
	resolved, _ := s.resolve(path)
	for _, c := range p.plan.Changes {
		if c.absolute == s.absolute(resolved) {
			data = c.after
		}
	}
	return edit.Open(s.show(path), data)
}

// setting returns a value of a settings file, or nil if there is none that can be read.
func (p *project) setting(path string, keys ...string) any {
	f, err := p.open(path)
	if err != nil {
		return nil
	}
	value, _ := f.Get(keys...)
	return value
}
