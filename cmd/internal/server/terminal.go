package server

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
	"github.com/universal-agent-harness/uah/cmd/internal/server/wire"
	"github.com/universal-agent-harness/uah/engine"
	"github.com/universal-agent-harness/uah/internal/own"
)

// A terminalNote is the file that names the folder of a session's shell, for a runtime that does not report it.
type terminalNote string

// lostMark starts a note whose folder is only the last one known.
const lostMark = "?"

// followTerminal moves the event to the folder where the session's last command ended.
func followTerminal(request wire.Request, e *runtimes.Event) terminalNote {
	if !e.Terminal.Follows {
		return ""
	}
	if start := request.Getenv(e.Terminal.Start); filepath.IsAbs(start) {
		e.Dir = start
	}
	session := noteOf(*e)
	if session == "" {
		return ""
	}
	note := terminalNote(session + ".folder")
	text, _ := os.ReadFile(string(note)) // there is none until the shell moves
	if dir, lost := strings.CutPrefix(string(text), lostMark); filepath.IsAbs(dir) {
		e.Dir, e.DirUnknown = dir, lost
	}
	return note
}

// move notes where a command that has run left the shell.
func (n terminalNote) move(request wire.Request, e runtimes.Event) {
	if n == "" || !e.Terminal.Moves || e.Stage == runtimes.PreTool {
		return
	}
	dir := e.Terminal.Reported
	if !filepath.IsAbs(dir) {
		dir = engine.FolderAfter(callOf(request, e), e.Terminal.Succeeded, own.Key{})
		if start, _ := filepath.EvalSymlinks(e.Dir); dir == start && dir != "" && !e.DirUnknown {
			return
		}
		if dir == "" || !e.Terminal.Finished {
			dir = lostMark + e.Dir
		}
	}
	_ = os.MkdirAll(filepath.Dir(string(n)), 0o700)
	_ = os.WriteFile(string(n), []byte(dir), 0o600)
}
