package server

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/universal-agent-harness/uah/cmd/internal/runtimes"
)

// joinParent makes the event of a subagent that has a session of its own one of the session that started it.
// A runtime may name the parent only once, or name one that is a subagent too, so the answer is kept in a note.
func joinParent(e *runtimes.Event) {
	root := rootOf(e.Runtime, e.Session)
	if root == e.Session && e.Parent != "" {
		root = rootOf(e.Runtime, e.Parent)
		if note := parentNote(e.Runtime, e.Session); note != "" {
			_ = os.MkdirAll(filepath.Dir(note), 0o700)
			_ = os.WriteFile(note, []byte(root), 0o600)
		}
	}
	if root == e.Session {
		return
	}
	e.Session, e.Agent = root, e.Session
	if e.Stage == runtimes.Stop || e.Stage == runtimes.End {
		e.Stage = runtimes.Ignored // Its work is checked when the session stops.
	}
}

// rootOf returns the session that a subagent's own session belongs to. Any other belongs to itself.
func rootOf(runtime, session string) string {
	if agent, _ := runtimes.Named(runtime); !agent.ChildSessions {
		return session
	}
	root, _ := os.ReadFile(parentNote(runtime, session)) // only a subagent has one
	return cmp.Or(string(root), session)
}

func parentNote(runtime, session string) string {
	if note := noteOf(runtimes.Event{Runtime: runtime, Session: session}); note != "" {
		return string(note) + ".parent"
	}
	return ""
}
