package gates

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/inputs"
)

func (c *check) lastSeen() *tree.Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.latest
}

// watchTree fails if tracked files differ from how they were before a command:
// the result would then speak of a tree that no gate has seen whole.
func (a *attempt) watchTree(ctx context.Context, before *tree.Snapshot) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.held != nil && a.held.copy != nil {
		if changed := a.held.copy.Changed(); len(changed) > 0 {
			slices.Sort(changed)
			return gateErrorf("tree-changed", "tracked files changed in the scratch copy while the command ran: %s; a check must leave the work as it is", some(changed))
		}
		return nil
	}
	return a.compareWorktree(ctx, before)
}

func (c *check) compareWorktree(ctx context.Context, before *tree.Snapshot) error {
	after, err := c.repo.Snapshot(ctx, c.leaveOut...)
	if err != nil {
		return err
	}
	defer after.Close()
	c.latest = after
	tracked := inputs.Tracked(c.snapshot)
	if changed := slices.DeleteFunc(differences(before, after), func(name string) bool { return !tracked(name) }); len(changed) > 0 {
		return gateErrorf("tree-changed", "tracked files changed while the command ran: %s; a check must leave the work as it is, so look at: git diff", some(changed))
	}
	return nil
}

// noteUntrackedOutput lets the result cover what commands leave behind, such as caches,
// which would otherwise make it stale as soon as it was given.
func (c *check) noteUntrackedOutput() {
	output := differences(c.snapshot, c.latest)
	if slices.ContainsFunc(output, inputs.Tracked(c.snapshot)) {
		return
	}
	if c.latest.ID != c.snapshot.ID {
		c.result.TreeAfter = c.latest.ID
	}
	if c.result.Work != nil || c.latest.WorkID != c.latest.ID {
		c.result.Work = slices.Compact([]string{c.snapshot.WorkID, c.latest.WorkID})
	}
	if len(output) == 0 {
		return
	}
	c.note(c.redact(fmt.Sprintf("The commands changed files that git neither tracks nor ignores: %s. Add any that are generated to .gitignore.", some(output))))
}

func differences(a, b *tree.Snapshot) []string {
	if a.ID == b.ID {
		return nil
	}
	differ := map[string]tree.File{}
	for _, file := range a.Files {
		differ[file.Path] = file
	}
	for _, file := range b.Files {
		if old := differ[file.Path]; old.Blob == file.Blob && old.Mode == file.Mode {
			delete(differ, file.Path)
		} else {
			differ[file.Path] = file
		}
	}
	return slices.Sorted(maps.Keys(differ))
}

// some names the first few of a list.
func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// ownFiles returns the globs of the saved results and the earlier bundle.
func (c *check) ownFiles() []string {
	return slices.Concat(c.within(c.Save, "*.run/*"), c.within(c.From, "*.run/*"), c.within(c.Replaces, "."))
}

// within returns the glob for one of uah's own folders, if the user put it in the worktree.
func (c *check) within(folder, glob string) []string {
	absolute, err := filepath.Abs(folder)
	if folder == "" || err != nil {
		return nil
	}
	if parent, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		absolute = filepath.Join(parent, filepath.Base(absolute))
	}
	name, inside := strings.CutPrefix(absolute, c.repo.Root+string(filepath.Separator))
	if !inside {
		return nil
	}
	return inputs.FromRoot(filepath.ToSlash(name), glob)
}
