package cycle

import (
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
	changes     []tree.Change
	uncommitted []string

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
		err = v.compare(ctx, origin)
	}
	if err != nil {
		v.close()
		return nil, err
	}
	return v, nil
}

func (v *survey) compare(ctx context.Context, origin *journal.Origin) (err error) {
	if v.changes, err = v.snapshot.Changes(ctx, v.Commit); err != nil {
		return err
	}
	if v.uncommitted = pathsOf(v.changes); v.Base != v.Commit {
		v.changes, err = v.snapshot.Changes(ctx, v.Base)
	}
	if err != nil || origin == nil || v.Base == origin.Commit {
		return err
	}
	// After a rebase, what the branch held before the cycle began is no more its work than upstream's is.
	sinceStart, err := v.snapshot.Changes(ctx, origin.Commit)
	touched := pathsOf(sinceStart)
	v.changes = slices.DeleteFunc(v.changes, func(c tree.Change) bool { return !holds(touched, c.Path) })
	return err
}

func (v *survey) close() {
	if v != nil && v.snapshot != nil {
		v.snapshot.Close()
	}
}

// place sets the changes against the goal's scope and frozen files.
func (m *Machine) place(v *survey, rules *rules.Rules, s *State) {
	changed, root := pathsOf(v.changes), os.DirFS(m.Repo.Root)
	v.frozenChanged = slices.DeleteFunc(v.files.changed(v.snapshot.Files), func(name string) bool {
		return v.Base != s.Origin.Commit && !holds(changed, name) // a rebase brought it
	})
	v.frozenChanged = append(v.frozenChanged, v.files.changedIgnored(root)...)
	content := sha256.New()
	for _, name := range changed {
		if !v.files.Watched.Match(name) && (rules.Goal.Scope.Exclude.Match(name) || !rules.Goal.Scope.Include.Match(name)) {
			v.outOfScope = append(v.outOfScope, name)
		}
		if !IsDoc(rules.Profile.Cycle.Docs, name) {
			var file tree.File
			if i, found := slices.BinarySearchFunc(v.snapshot.Files, name, func(f tree.File, name string) int { return strings.Compare(f.Path, name) }); found {
				file = v.snapshot.Files[i]
			}
			fmt.Fprintf(content, "%s %s %s\x00", file.Mode, file.Blob, name)
		}
	}
	v.Content = fmt.Sprintf("%x", content.Sum(nil))
	v.goalChanged = goalChanged(root, v.files, rules.Profile, s.Frozen.Goal)
}

// goalChanged is false for a goal that is gone or whose comments differ: the frozen one applies, and nothing is lost.
func goalChanged(root fs.FS, files *inventory, profile cue.Profile, frozen string) bool {
	file, err := cue.Find(root, "goal")
	if err != nil || file == "" {
		return err != nil
	}
	if text, err := fs.ReadFile(root, file); err == nil && home.Digest(text) == files.GoalText {
		return false
	}
	goal, err := cue.LoadGoal(root, file, profile)
	encoded, _ := json.Marshal(rules.RedactGoal(goal)) // it was decoded from JSON
	return err != nil || home.Digest(encoded) != frozen
}

// IsDoc reports whether a file is documentation.
// It does not let a folder named like a document, such as NEWS/, turn the code in it into documentation.
func IsDoc(docs cue.Globs, name string) bool {
	return slices.ContainsFunc(docs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, name) || strings.HasPrefix(name, glob+"/")
	})
}

func pathsOf(changes []tree.Change) []string {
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
