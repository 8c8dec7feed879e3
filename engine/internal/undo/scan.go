package undo

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

const (
	// scanBudget keeps a scan within the hook's deadline. What it has no time for, the next scan does.
	scanBudget = 3 * time.Second
	// fewFiles is how many changed files are copied without first asking git which of them it holds.
	fewFiles = 32
)

// scan brings the listing up to date, and finds what changed since the last scan.
// It reads only the files whose stamps differ, and starts git only for new names or a new index.
type scan struct {
	Store
	*listing
	start time.Time

	// newSettings and newIndex say which of last time's conclusions no longer hold.
	newSettings, newIndex bool
	staged                *staged
	// touched holds the entries that may differ from last time, and gone those that are no longer there.
	touched, gone []touch
	// leaving holds the folders that git has begun to ignore. This scan is the last to look inside.
	leaving []*entry

	changes []Change
	// incomplete is true if the time ran out, and dirty if the listing differs from the stored one.
	incomplete, dirty bool
	written           atomic.Int64
}

// touch is one entry, as it was and as it is.
type touch struct {
	path Path
	was  entry
	now  *entry
	// quiet is true inside a folder that was not looked into before, so that nothing in it counts as new.
	quiet bool
	// at is when the folder that holds it last changed.
	at int64
}

func (s Store) scan(ctx context.Context) (*scan, error) {
	c := &scan{Store: s, listing: s.loadListing(), start: time.Now()}
	first := !c.root.stamp.exists()
	settings := fmt.Sprint(s.Limits.MaxFileMB, s.Limits.MaxSizeMB, s.Hide)
	c.newSettings, c.settings = c.settings != settings, settings
	if err := c.scanRepository(ctx, first); err != nil {
		return nil, err
	}
	if err := c.walk(ctx, first); err != nil {
		return nil, err
	}
	moved := c.findMoved()
	if err := c.read(ctx); err != nil {
		return nil, err
	}
	c.compare(moved)
	return c, nil
}

// save comes after the scan's changes are logged, so a kill in between only has them found twice.
func (c *scan) save() error {
	if c.staged != nil && c.staged.unsaved {
		if err := c.replace(indexFile, c.staged.text); err != nil {
			return err
		}
	}
	if !c.dirty && !c.newSettings {
		return nil
	}
	return c.saveListing(c.listing)
}

func (c *scan) late() bool { return time.Since(c.start) > scanBudget }

// restamp looks at one file that is no part of the tree, and reports whether it may have changed.
func (c *scan) restamp(e *entry, name ...string) bool {
	st, _ := stampOf(filepath.Join(name...)) // what cannot be looked at counts as absent
	changed := st != e.stamp || e.has(recent)
	e.stamp, c.dirty = st, c.dirty || changed
	e.mark(recent, st.recent(c.start))
	return changed
}

// findMoved returns the new paths of the uncovered files and folders that were moved.
// Such a path is not the call's own work, and removing it would lose the only copy.
func (c *scan) findMoved() []Path {
	identity := func(st stamp) stamp { return stamp{size: st.size, modified: st.modified, inode: st.inode} }
	origins := map[stamp]touch{}
	for _, t := range c.gone {
		if t.was.uncovered != "" {
			origins[identity(t.was.stamp)] = t
		}
	}
	var moved, secret []Path
	for _, t := range c.touched {
		if origin, found := origins[identity(t.now.stamp)]; found {
			moved = append(moved, t.path)
			if origin.was.uncovered == Secret || places.IsSecretName(string(origin.path)) || c.Hide.Match(string(origin.path)) {
				secret = append(secret, t.path)
			}
		}
		if !t.now.stamp.mode.IsDir() && t.path.within(secret...) {
			t.now.uncovered = Secret
		}
	}
	return moved
}

// read hashes the files that were touched, and copies those that no commit holds.
func (c *scan) read(ctx context.Context) error {
	var files []touch
	for _, t := range c.touched {
		switch e := t.now; {
		case e.stamp.mode.IsDir():
		case e.uncovered == Secret && (e.stamp.inode == t.was.stamp.inode || t.was.uncovered != Secret):
			// A secret stays one under any name.
			e.id = ""
			e.mark(copied, false)
		case e.ignored() && (t.was.uncovered != "" || !t.was.stamp.exists()):
			e.id, e.uncovered = "", Ignored
		case e.stamp == t.was.stamp && e.ignored() == t.was.ignored() && !c.doubts(&t.was):
			// Only the ignore rules changed, and not for this file.
		default:
			files = append(files, t)
		}
	}
	if len(files) == 0 {
		return nil
	}
	var committed map[string]bool
	if len(files) > fewFiles {
		committed = c.committedBlobs(ctx, c.head.commit)
	}
	for _, t := range files {
		t.now.mark(copied, false)
	}
	room := semaphore.NewWeighted(c.Limits.MaxSizeMB*megabyte - c.root.copiedBytes())
	// Where time or room runs out, it is data that goes without, not source.
	slices.SortFunc(files, func(a, b touch) int { return cmp.Compare(a.now.stamp.size, b.now.stamp.size) })
	return inParallel(len(files), func(i int) error { return c.readFile(files[i], committed, room) })
}

func (c *scan) readFile(t touch, committed map[string]bool, room *semaphore.Weighted) error {
	e := t.now
	if c.late() {
		e.id, e.uncovered = "", Unread
		return nil
	}
	fits := true
	k, err := c.keep(t.path, e.stamp, func(id string) bool {
		leftToGit := committed[id] || id == t.was.id && !t.was.has(copied)
		if leftToGit || e.ignored() {
			return false
		}
		fits = room.TryAcquire(e.stamp.size)
		return fits
	})
	if !fits {
		k = kept{uncovered: NoRoom}
	}
	e.id, e.uncovered = k.id, k.uncovered
	e.mark(copied, k.copied)
	c.written.Add(k.written)
	return err
}

// compare turns the entries that differ into changes.
func (c *scan) compare(moved []Path) {
	for _, t := range c.gone {
		c.note(t, t.was.version(), Version{})
	}
	for _, t := range c.touched {
		before, after := t.was.version(), t.now.version()
		if before.Kind == Folder && after.Kind == Folder {
			before.Uncovered, after.Uncovered = "", "" // only its mode can differ
		}
		if before.Kind == Absent && t.path.within(moved...) {
			before = Version{Kind: after.Kind, Uncovered: Moved}
		}
		// A file can come to be covered, or cease to be, with no change to itself.
		if t.was.stamp != t.now.stamp || before.Uncovered == after.Uncovered {
			c.note(t, before, after)
		}
		if t.now.ignored() && after.Kind != Folder {
			t.now.id, t.now.uncovered = "", Ignored
		}
		c.incomplete = c.incomplete || t.now.uncovered == Unread && c.late()
		c.dirty = c.dirty || t.was.stamp != t.now.stamp || t.was.marks != t.now.marks || t.was.version() != t.now.version()
	}
	for _, folder := range c.leaving {
		folder.children, folder.uncovered = nil, Ignored
	}
	c.dirty = c.dirty || len(c.gone)+len(c.leaving) > 0
}

func (c *scan) note(t touch, before, after Version) {
	change := Change{Place: Place{Files, t.path}, Before: before, After: after, at: t.at}
	if t.now != nil && after.Kind != Folder {
		change.at = t.now.stamp.changed
	}
	if !t.quiet && before != after && (change.covered() || !isOutput(t.path, cmp.Or(before.Uncovered, after.Uncovered))) {
		c.changes = append(c.changes, change)
	}
}

// isOutput reports whether an uncovered path is one that a build makes again.
func isOutput(name Path, reason Reason) bool {
	place := (&places.Map{Root: "/worktree"}).Locate("/worktree/" + string(name))
	return place.Is(places.Leftover) || reason == Ignored && place.Is(places.Output)
}

// inParallel does count pieces of work, in order of their numbers, on all cores.
func inParallel(count int, work func(i int) error) error {
	var next atomic.Int64
	worker := func() error {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			if err := work(i); err != nil {
				return err
			}
		}
		return nil
	}
	var group errgroup.Group
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		group.Go(worker)
	}
	return cmp.Or(worker(), group.Wait())
}
