// Package paths names every place where uah keeps state, caches and keys, and shortens paths for display.
//
// uah-hook imports it, so it uses only the cheap parts of the standard library.
package paths

import "path/filepath"

// State is a worktree's state folder, from its root. It ignores itself in git.
const State = ".agentic-cycle"

// What a worktree's state folder holds.
const (
	Journal     = "journal.db"
	Archive     = "archive"
	ArchiveLock = "archive.lock"
	Checkpoints = "checkpoints"
	Requests    = "requests"
	Memory      = "memory"
	PauseMark   = "paused"
	HandoffText = "HANDOFF.md"
	HandoffJSON = "handoff.json"
	Todo        = "TODO.md"
	AssetIndex  = "assets-1.db" // the number is the index's format
)

// InState returns a path in the state folder of the worktree at root.
func InState(root string, name ...string) string {
	return filepath.Join(root, State, filepath.Join(name...))
}
