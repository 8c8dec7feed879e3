package plan

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// secretNames stands among an index's globs for the files that are secret by name.
const secretNames = "<secret>"

// An index knows the few paths of a worktree that a glob or a secret's name picks out.
// It walks the worktree once. After that it reads only the folders that have changed,
// so that a plan costs the same in a repository of any size.
type index struct {
	root string

	mu    sync.Mutex
	globs []string
	// folders holds every folder that is looked into, by its path from the root.
	folders map[string]*folder
	// found holds the matches of each folder that has any, by glob.
	found   map[string]map[string][]string
	watcher *watcher
}

type folder struct {
	info os.FileInfo
	// settled says that the folder's time was old enough to tell a later change by.
	settled  bool
	children []string
}

// indexes holds an *index for each root.
var indexes sync.Map

func indexOf(root string) *index {
	kept, _ := indexes.LoadOrStore(root, &index{root: root})
	return kept.(*index)
}

// matching returns the absolute paths that a glob matches now.
func (x *index) matching(glob string) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.include(glob)
	var found []string
	for _, byGlob := range x.found {
		for _, name := range byGlob[glob] {
			found = append(found, filepath.Join(x.root, name))
		}
	}
	slices.Sort(found)
	return found
}

// expect names several globs at once, so that they cost one walk.
func (x *index) expect(globs []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.include(globs...)
}

// include brings the index up to date, for these globs and the earlier ones.
func (x *index) include(globs ...string) {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(x.globs, globs))))
	if len(all) == len(x.globs) {
		for _, dir := range x.changed() {
			if x.folders[dir] != nil {
				x.read(dir)
			}
		}
		return
	}
	x.watcher.close()
	x.globs, x.watcher = all, newWatcher()
	x.folders, x.found = map[string]*folder{}, map[string]map[string][]string{}
	x.read(".")
}

// changed lists the folders whose entries may differ, parents first. Without the kernel's word, it looks at each.
func (x *index) changed() []string {
	dirs, complete := x.watcher.drain()
	if !complete {
		dirs = slices.DeleteFunc(slices.Collect(maps.Keys(x.folders)), func(dir string) bool {
			info, err := os.Lstat(filepath.Join(x.root, dir))
			return err == nil && x.folders[dir].settled && unchanged(x.folders[dir].info, info)
		})
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// read lists one folder afresh, and walks the folders that are new in it.
func (x *index) read(dir string) {
	absolute := filepath.Join(x.root, dir)
	x.watcher.add(absolute, dir) // before the listing, so that no change falls between them
	fresh := &folder{}
	if fresh.info, _ = os.Lstat(absolute); fresh.info != nil {
		fresh.settled = settled(fresh.info)
	}
	entries, _ := os.ReadDir(absolute) // a command cannot read what uah cannot
	delete(x.found, dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.Name() == ".git" || name == paths.State {
			continue
		}
		x.match(dir, name, entry)
		if entry.IsDir() && !places.IsLeftoverName(entry.Name()) {
			fresh.children = append(fresh.children, name)
		}
	}
	if old := x.folders[dir]; old != nil {
		replaced := old.info == nil || fresh.info == nil || !os.SameFile(old.info, fresh.info)
		for _, child := range old.children {
			if _, stays := slices.BinarySearch(fresh.children, child); replaced || !stays {
				x.drop(child)
			}
		}
	}
	x.folders[dir] = fresh
	for _, child := range fresh.children {
		if x.folders[child] == nil {
			x.read(child)
		}
	}
}

func (x *index) match(dir, name string, entry os.DirEntry) {
	for _, glob := range x.globs {
		if glob == secretNames && !isSecretEntry(name, entry) || glob != secretNames && !doublestar.MatchUnvalidated(glob, name) {
			continue
		}
		if x.found[dir] == nil {
			x.found[dir] = map[string][]string{}
		}
		x.found[dir][glob] = append(x.found[dir][glob], name)
	}
}

// isSecretEntry passes over build output, where tests leave the keys that they make.
func isSecretEntry(name string, entry os.DirEntry) bool {
	if entry.IsDir() {
		return false
	}
	kind := places.KindInRepository(name)
	return kind&places.Secret != 0 && kind&places.Output == 0
}

func (x *index) drop(dir string) {
	if old := x.folders[dir]; old != nil {
		for _, child := range old.children {
			x.drop(child)
		}
	}
	delete(x.folders, dir)
	delete(x.found, dir)
}
