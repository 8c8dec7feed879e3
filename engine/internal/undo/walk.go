package undo

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// visit is the look into one folder.
type visit struct {
	path   Path
	folder *entry
	// reread is true if the folder's names may have changed, and newRules if the ignore rules that reach it may have.
	reread, newRules, quiet bool

	touched, gone []touch
}

// walk goes through the worktree one depth at a time, so that git is asked once for all the new names at a depth.
func (c *scan) walk(ctx context.Context, first bool) error {
	level := []*visit{{
		folder: &c.root, quiet: first || c.root.uncovered != "",
		reread:   c.restamp(&c.root, c.Repo.Root) || c.root.uncovered != "",
		newRules: c.restamp(&c.excludes, c.Repo.CommonDir, "info", "exclude"),
	}}
	c.root.uncovered = ""
	for len(level) > 0 {
		c.lookIntoAll(level)
		if err := c.classify(ctx, level); err != nil {
			return err
		}
		var next []*visit
		for _, v := range level {
			c.touched, c.gone = append(c.touched, v.touched...), append(c.gone, v.gone...)
			for _, t := range v.touched {
				if c.enters(t) {
					next = append(next, &visit{
						path: t.path, folder: t.now, newRules: v.newRules,
						reread: t.was.stamp != t.now.stamp || t.was.has(recent) || t.was.uncovered != "",
						quiet:  t.quiet || t.was.uncovered != "" && t.was.stamp.mode.IsDir(),
					})
				}
			}
		}
		level = next
	}
	return nil
}

// enters reports whether an entry is a folder to look into, and otherwise notes why it is not.
func (c *scan) enters(t touch) bool {
	e := t.now
	if !e.stamp.mode.IsDir() {
		return false
	}
	known := t.was.stamp.mode.IsDir() && t.was.uncovered == ""
	switch e.id, e.uncovered = "", ""; {
	case e.ignored() && known:
		c.leaving = append(c.leaving, e)
	case e.ignored():
		e.uncovered = Ignored
	case !known && c.late():
		e.uncovered = Unread
	}
	e.mark(copied, false)
	return e.uncovered == ""
}

// fewNames is how many names take less time to look at than another core takes to wake.
const fewNames = 64

func (c *scan) lookIntoAll(level []*visit) {
	names := 0
	for _, v := range level {
		names += 1 + len(v.folder.children)
	}
	if names <= fewNames {
		for _, v := range level {
			c.lookInto(v)
		}
		return
	}
	_ = inParallel(len(level), func(i int) error { // a folder that cannot be read is only uncovered
		c.lookInto(level[i])
		return nil
	})
}

func (c *scan) lookInto(v *visit) {
	dir, err := os.Open(c.inWorktree(string(v.path)))
	if err != nil {
		v.giveUp(Unreadable)
		return
	}
	defer dir.Close()
	if v.reread {
		names, err := dir.Readdirnames(-1)
		switch {
		case err != nil:
			v.giveUp(Unreadable)
			return
		case v.path != "" && slices.Contains(names, ".git"):
			v.giveUp(Nested)
			return
		}
		v.addNames(slices.DeleteFunc(names, func(name string) bool { return c.isState(v.path, name) }))
	}
	if !c.stampChildren(v, stamper(dir)) {
		v.giveUp(Unreadable)
	}
}

// isState reports whether a name is git's or uah's own state, which may lie inside the worktree.
func (c *scan) isState(folder Path, name string) bool {
	if name == paths.State || name == ".git" {
		return true
	}
	state := filepath.Dir(filepath.Dir(c.Dir))
	return name == filepath.Base(state) && c.inWorktree(string(folder.join(name))) == state
}

func (v *visit) giveUp(reason Reason) {
	v.folder.children, v.folder.uncovered, v.touched, v.gone = nil, reason, nil, nil
}

// addNames gives each new name an empty entry.
func (v *visit) addNames(names []string) {
	slices.Sort(names)
	old := v.folder.children
	merged := make([]entry, 0, len(names))
	for _, name := range names {
		for len(old) > 0 && old[0].name < name {
			merged, old = append(merged, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].name == name {
			merged, old = append(merged, old[0]), old[1:]
		} else {
			merged = append(merged, entry{name: name})
		}
		// Some file systems find a file under a name that differs in case, so only the list says that it is there.
		merged[len(merged)-1].mark(listed, true)
	}
	merged = append(merged, old...)
	v.folder.children = merged
}

// stampChildren looks at each child, drops those that are gone, and notes those that need more work.
func (c *scan) stampChildren(v *visit, stampOf func(string) (stamp, error)) (readable bool) {
	if rules := v.folder.find(".gitignore"); rules != nil {
		st, _ := stampOf(rules.name) // the loop below meets the same error
		v.newRules = v.newRules || st != rules.stamp || rules.has(recent)
	}
	children, at := v.folder.children[:0], v.folder.stamp.changed
	for _, was := range v.folder.children {
		st, err := stampOf(was.name)
		if err != nil {
			return false
		}
		if v.reread && !was.has(listed) {
			st = stamp{}
		}
		was.mark(listed, false)
		now := was
		if !st.mode.IsDir() && was.children != nil {
			now.children = nil
			was.each(v.path.join(was.name), func(name Path, e *entry) { v.gone = append(v.gone, touch{path: name, was: *e, at: at}) })
		}
		if !st.exists() {
			if was.stamp.exists() {
				v.gone = append(v.gone, touch{path: v.path.join(was.name), was: was, at: at})
			}
			continue
		}
		children = append(children, now)
		if st != was.stamp || st.mode.IsDir() || v.newRules || c.doubts(&was) {
			e := &children[len(children)-1]
			e.stamp = st
			e.mark(recent, st.recent(c.start))
			v.touched = append(v.touched, touch{path: v.path.join(was.name), was: was, now: e, quiet: v.quiet, at: at})
		}
	}
	v.folder.children = children
	return true
}

// doubts reports whether an entry must be looked at again although its stamp is the same.
func (c *scan) doubts(e *entry) bool {
	return e.has(recent) || e.uncovered == Unread || c.newSettings || c.newIndex && e.has(matchesIgnore)
}

// classify finds out which of the touched names git ignores.
func (c *scan) classify(ctx context.Context, level []*visit) error {
	var asked []Path
	unknown := func(v *visit, t touch) bool {
		return v.newRules || !t.was.stamp.exists() || t.was.stamp.mode.IsDir() != t.now.stamp.mode.IsDir()
	}
	for _, v := range level {
		for _, t := range v.touched {
			if unknown(v, t) {
				asked = append(asked, t.path)
			}
		}
	}
	matched, err := c.matchIgnoreRules(ctx, asked)
	if err != nil {
		return err
	}
	for _, v := range level {
		for _, t := range v.touched {
			if unknown(v, t) {
				t.now.mark(matchesIgnore, matched[t.path])
			}
			if t.now.has(matchesIgnore) && (c.newIndex || unknown(v, t)) {
				t.now.mark(tracked, c.lastStaged().holds(t.path))
			}
		}
	}
	return nil
}
