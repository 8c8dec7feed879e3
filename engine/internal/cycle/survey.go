package cycle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/evidence/journal"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates"
)

// survey is the worktree at one moment, beside where the cycle began. It must be closed.
type survey struct {
	journal.Work
	snapshot *tree.Snapshot
	// changes is the cycle's own work.
	changes []tree.ChangedFile
	// uncommitted is what closure wants committed, and toKeep what a checkpoint holds, where a submodule is one path.
	uncommitted, toKeep []string
	// uncommittedIn is the first submodule that holds some of it.
	uncommittedIn string

	files                     *inventory
	outOfScope, frozenChanged []string
	goalChanged               bool
	testSources               *testSources
}

// look takes a snapshot, and compares it with HEAD and with the commit where the work began.
// With no origin, it begins here.
func (m *Machine) look(ctx context.Context, profile cue.Profile, origin *journal.Origin) (*survey, error) {
	v := &survey{}
	var group errgroup.Group
	group.Go(func() (err error) {
		if v.Commit, err = m.Repo.Head(ctx); err != nil || origin == nil || origin.Commit == v.Commit {
			v.Base = v.Commit
			return err
		}
		v.Base, err = m.Repo.Fork(ctx, origin.Commit)
		return err
	})
	group.Go(func() (err error) {
		v.snapshot, err = m.Repo.Snapshot(ctx, gates.Reports(profile)...)
		return err
	})
	err := group.Wait()
	if err == nil {
		v.Tree = v.snapshot.ID
		err = v.compare(ctx, origin, profile.Edition)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *survey) compare(ctx context.Context, origin *journal.Origin, edition int) (err error) {
	if v.changes, err = v.snapshot.ChangedFiles(ctx, v.Commit); err != nil {
		return err
	}
	for _, file := range v.changes {
		if !file.Loose || edition >= 2 {
			v.uncommitted, v.toKeep = append(v.uncommitted, file.Path), append(v.toKeep, cmp.Or(file.Within, file.Path))
			if file.Edited {
				v.uncommittedIn = cmp.Or(v.uncommittedIn, file.Within)
			}
		}
	}
	if v.toKeep = slices.Compact(v.toKeep); v.Base != v.Commit {
		v.changes, err = v.snapshot.ChangedFiles(ctx, v.Base)
	}
	if err != nil || origin == nil || v.Base == origin.Commit {
		return err
	}
	// After a rebase, what the branch held before the cycle began is no more its work than upstream's is.
	sinceStart, err := v.snapshot.ChangedFiles(ctx, origin.Commit)
	touched := pathsOf(sinceStart)
	v.changes = slices.DeleteFunc(v.changes, func(c tree.ChangedFile) bool { return !holds(touched, c.Path) })
	return err
}

// seen returns the files that git sees, and those that have changed inside submodules.
func (v *survey) seen() []tree.File {
	files := slices.Clone(v.snapshot.Files)
	for _, change := range v.changes {
		if change.Within != "" {
			files = append(files, change.File)
		}
	}
	return files
}

// inSubmodule reports whether a path is a submodule that has changed, or a change inside one.
func (v *survey) inSubmodule(name string) bool {
	return slices.ContainsFunc(v.changes, func(c tree.ChangedFile) bool { return c.Path == name && (c.Within != "" || c.Submodule()) })
}

func (v *survey) close() {
	if v != nil && v.snapshot != nil {
		v.snapshot.Close()
	}
}

// place sets the changes against the goal's scope and frozen files.
func (m *Machine) place(v *survey, inForce *rules.Rules, s *State) {
	changed, root := pathsOf(v.changes), os.DirFS(m.Repo.Root)
	v.frozenChanged = slices.DeleteFunc(v.files.changed(v.seen()), func(name string) bool {
		return v.Base != s.Origin.Commit && !holds(changed, name) // a rebase brought it
	})
	for _, name := range v.files.changedIgnored(root) {
		if !slices.Contains(v.frozenChanged, name) { // a submodule's file may be on both lists
			v.frozenChanged = append(v.frozenChanged, name)
		}
	}
	content := sha256.New()
	for _, file := range v.changes {
		switch {
		case v.files.Watched.Match(file.Path):
		case file.MayHold(inForce.Goal.Frozen):
			v.frozenChanged = append(v.frozenChanged, file.Path)
		case rules.IsStray(inForce, file):
			v.outOfScope = append(v.outOfScope, file.Path)
		}
		if !IsDoc(inForce.Profile.Cycle.Docs, file.Path) && !file.Loose {
			fmt.Fprintf(content, "%s %s %s\x00", file.Mode, file.Blob, file.Path)
		}
	}
	v.Content = fmt.Sprintf("%x", content.Sum(nil))
	v.goalChanged = goalChanged(root, v.files, inForce, s.Frozen.Goal)
}

// goalChanged is false for a goal that is gone or whose comments differ: the frozen one applies, and nothing is lost.
func goalChanged(root fs.FS, files *inventory, inForce *rules.Rules, frozen string) bool {
	file, err := cue.Find(root, "goal")
	if err != nil || file == "" {
		return err != nil
	}
	if text, err := fs.ReadFile(root, file); err == nil && home.Digest(text) == files.GoalText {
		return false
	}
	goal, err := cue.LoadGoal(root, file, inForce.Profile)
	encoded, _ := json.Marshal(rules.RedactGoal(goal)) // it was decoded from JSON
	// Release 1 redacted less of the goal that it froze.
	again, _ := json.Marshal(rules.RedactGoal(inForce.Goal))
	return err != nil || home.Digest(encoded) != frozen && !slices.Equal(encoded, again)
}

// IsDoc reports whether a file is documentation.
// It does not let a folder named like a document, such as NEWS/, turn the code in it into documentation.
func IsDoc(docs cue.Globs, name string) bool {
	return slices.ContainsFunc(docs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, name) || strings.HasPrefix(name, glob+"/")
	})
}

func pathsOf(changes []tree.ChangedFile) []string {
	names := make([]string, len(changes))
	for i, change := range changes {
		names[i] = change.Path
	}
	return names
}

func holds(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
