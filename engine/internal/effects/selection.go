package effects

import (
	"os"
	"path"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
)

// maxProbedDirs bounds the search for secret files under a folder that is read.
// They lie near the top, and a search of a large tree must stay quick.
const maxProbedDirs = 24

// A selection is the files that a program such as find would name. They are
// listed only when it matters which they are.
type selection struct {
	roots []string
	from  listing
	// minDepth and maxDepth count from the roots; a maxDepth of -1 is no limit.
	minDepth, maxDepth int
	skipHidden         bool
	// seeksSecrets is set if the selection asks for secret files by name, which makes it worth a full search for them.
	seeksSecrets bool
	// keep, if set, narrows the selection by absolute path.
	keep func(path string, isDir bool) bool
	// prefer narrows it further, but costs a read of each file.
	prefer func(path string) bool
	// rename, if set, turns each path into the text that is used in its place.
	rename func(path string) string
}

// A listing says where a selection's names come from.
type listing int

const (
	onDisk listing = iota
	trackedByGit
	unsavedInGit
	notIgnored
)

// under selects everything at or under the paths.
func (a *Analysis) under(paths ...string) *selection {
	s := &selection{maxDepth: -1}
	for _, name := range paths {
		s.roots = append(s.roots, a.absolute(name))
	}
	return s
}

func (a *Analysis) anyOf(label string, files *selection) string {
	return a.hole(hole{label: label, files: files})
}

// selectionIn returns the selection that text stands for, if that is all that
// is unknown about it, and a function that gives the text for one file.
func (a *Analysis) selectionIn(text string) (files *selection, spell func(path string) string) {
	alone := true
	a.fill(text, func(h *hole) string {
		alone = alone && h.files != nil && (files == nil || files == h.files)
		files = h.files
		return ""
	})
	if files == nil || !alone {
		return nil, nil
	}
	dir := a.dir + "/"
	return files, func(name string) string {
		name = strings.TrimPrefix(name, dir)
		if files.rename != nil {
			name = files.rename(name)
		}
		return a.fill(text, func(*hole) string { return name })
	}
}

// each calls f with every path that a changed path stands for.
func (a *Analysis) each(text string, f func(path string)) {
	files, spell := a.selectionIn(text)
	if files == nil {
		f(text)
		return
	}
	for _, root := range files.roots {
		if !known(root) || a.places.Locate(root).Area != places.Repository {
			// Outside the repository, where the files lie is all that matters.
			if files.keep != nil || files.minDepth > 0 && !a.places.Vital(a.places.Locate(root)) {
				root += "/…"
			}
			f(spell(root))
			continue
		}
		for _, name := range a.members(files, root) {
			f(spell(name))
		}
	}
}

// members lists the selection's files under one root in the repository.
func (a *Analysis) members(s *selection, root string) []string {
	var all, preferred []string
	add := func(name string) {
		if all = append(all, name); s.prefer != nil && s.prefer(name) {
			preferred = append(preferred, name)
		}
	}
	if s.from == onDisk {
		if !s.walk(root, maxEntries, add) {
			a.unresolved("which of the many files under " + root + " would change")
		}
	} else {
		a.askGit(s, root, add)
	}
	if preferred != nil {
		return preferred
	}
	return all
}

func (a *Analysis) askGit(s *selection, root string, add func(string)) {
	list := a.places.Tracked
	if s.from == unsavedInGit {
		list = a.places.Unsaved
	}
	names, err := list(a.places.Locate(root).Name)
	if err != nil {
		a.unresolved("the files under " + root + " (" + err.Error() + ")")
	}
	for _, name := range names {
		if name = a.places.Path(name); s.keep == nil || s.keep(name, false) {
			add(name)
		}
	}
}

// walk visits the selection breadth first, and reports whether it saw all of it
// within so many folders. It does not enter git's folder or generated ones.
func (s *selection) walk(root string, maxDirs int, visit func(path string)) bool {
	type folder struct {
		path  string
		depth int
	}
	consider := func(name string, isDir bool, depth int) {
		if depth >= s.minDepth && (s.keep == nil || s.keep(name, isDir)) {
			visit(name)
		}
	}
	consider(root, places.IsDir(root), 0)
	entries := 0
	for queue := []folder{{root, 0}}; len(queue) > 0; queue = queue[1:] {
		dir := queue[0]
		if dir.depth == s.maxDepth {
			continue
		}
		if maxDirs--; maxDirs < 0 || entries > maxEntries {
			return false
		}
		listed, _ := os.ReadDir(dir.path) // What cannot be listed cannot be selected.
		entries += len(listed)
		for _, entry := range listed {
			if s.skipHidden && entry.Name()[0] == '.' {
				continue
			}
			name := path.Join(dir.path, entry.Name())
			consider(name, entry.IsDir(), dir.depth+1)
			if entry.IsDir() && entry.Name() != ".git" && !places.IsLeftoverName(entry.Name()) {
				queue = append(queue, folder{name, dir.depth + 1})
			}
		}
	}
	return true
}

// glob expands a pattern against the disk and the files that the call has made.
// As in the shell, one that matches nothing stands for itself.
func (a *Analysis) glob(pattern, literal string) []string {
	if !a.places.Local() || len(pattern) > maxPathBytes || !known(pattern) || !known(a.dir) {
		return []string{literal}
	}
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	if before, after, ok := strings.Cut(pattern, "**/"); ok && !strings.ContainsAny(before, "*?[") {
		files := a.under(unescape(before, "") + ".")
		files.minDepth, files.skipHidden = 1, !strings.HasPrefix(after, ".") && !a.globsHidden()
		files.keep = func(name string, _ bool) bool { return matches(path.Base(after), path.Base(name)) }
		return []string{a.anyOf(literal, files)}
	}
	found := []string{""}
	for part := range strings.SplitAfterSeq(pattern, "/") {
		var next []string
		for _, prefix := range found {
			next = append(next, a.globPart(prefix, part)...)
			if len(next) > maxWords {
				return []string{a.unknown(literal)}
			}
		}
		found = next
	}
	if len(found) == 0 {
		return []string{literal}
	}
	return found
}

func (a *Analysis) globPart(prefix, part string) (found []string) {
	if !strings.ContainsAny(part, "*?[") {
		return []string{prefix + unescape(part, "")}
	}
	want, dirsOnly := strings.CutSuffix(part, "/")
	dir := a.absolute(prefix + ".")
	add := func(name string) {
		if (name[0] != '.' || want[0] == '.' || a.globsHidden()) && matches(want, name) && (!dirsOnly || places.IsDir(dir+"/"+name)) {
			found = append(found, prefix+name+part[len(want):])
		}
	}
	entries, _ := os.ReadDir(dir) // An unreadable folder matches nothing.
	for _, entry := range entries {
		add(entry.Name())
	}
	for made := range a.contents {
		if path.Dir(made) == dir && made != dir && !places.Exists(made) {
			add(path.Base(made))
		}
	}
	return found
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name) // A malformed pattern matches nothing.
	return ok
}

// globsHidden reports whether the call has told the shell that * matches names which start with a dot.
func (a *Analysis) globsHidden() bool {
	return a.vars["-dotglob"] != nil || a.vars["GLOBIGNORE"] != nil
}
