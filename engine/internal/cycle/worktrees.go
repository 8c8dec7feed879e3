package cycle

import (
	"bytes"
	"context"
	"io/fs"
	"os"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// Reaches reports whether this worktree's rules follow its sessions into another checkout of the repository.
// They do unless that one has work of its own: a cycle, a goal that is not this one's, or the only rules.
func (m *Machine) Reaches(ctx context.Context, other tree.Repo) bool {
	if theirs := home.New(other); theirs.HasJournal() && (&Machine{home: theirs}).readAnchor().open() {
		return false
	}
	here, there := os.DirFS(m.Repo.Root), os.DirFS(other.Root)
	if _, err := fs.Stat(there, cue.Dir); err != nil {
		return true
	}
	if _, err := fs.Stat(here, cue.Dir); err != nil {
		return false
	}
	theirs, err := cue.Find(there, "goal")
	if err != nil || theirs == "" {
		return err == nil
	}
	ours, err := cue.Find(here, "goal")
	if err != nil || ours == "" {
		return err != nil // a goal that cannot be read blocks the session wherever it goes
	}
	ourText, _ := fs.ReadFile(here, ours)
	if theirText, err := fs.ReadFile(there, theirs); err == nil && bytes.Equal(ourText, theirText) {
		return true
	}
	// A goal that only came with the checkout was not set for that worktree.
	status, err := git.Git{Root: other.Root}.Line(ctx, "status", "--porcelain", "--ignored", "--untracked-files=all", "--", theirs)
	return err == nil && status == ""
}
