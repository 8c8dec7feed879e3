package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// layout is a plan's paths as they lie on the disk: free of links, and sorted, so that parents come first.
type layout []place

type place struct {
	path string
	marks
}

type marks int

const (
	markWrite marks = 1 << iota
	markReadOnly
	markHide
	markEmpty
	markRead
	markSocket
	// markPin is on each folder and link that leads to a protected path. Moving one would move the protection.
	markPin
	markAbsent
	markFolder
)

func (m marks) has(some marks) bool { return m&some != 0 }

type access int

const (
	hidden access = iota
	readable
	writable
)

func newLayout(plan Plan, state string, tier Tier) (layout, error) {
	for _, path := range slices.Concat(plan.Write, plan.Make, plan.ReadOnly, plan.Hide, plan.Empty, plan.Read, plan.Sockets) {
		if !filepath.IsAbs(path) {
			return nil, fmt.Errorf("the plan's path %q is not absolute", path)
		}
	}
	s := newSurvey()
	writes := slices.Concat(plan.Write, plan.Make, []string{"/dev/shm"})
	for _, path := range writes {
		s.roots = append(s.roots, s.resolve(path).path)
	}
	for _, path := range plan.Make {
		// A folder that cannot be made could not have been made by the command either.
		if r := s.resolve(path); r.has(markAbsent) && !s.planted(r) && os.MkdirAll(r.path, 0o700) == nil {
			s.seen = newSurvey().seen
		}
	}
	s.grant(markWrite, writes)
	s.grant(markRead, plan.Read)
	s.grant(markRead|markSocket, plan.Sockets)
	s.protect(markReadOnly, slices.Concat(plan.ReadOnly, plan.Empty, []string{state}))
	if tier == Full {
		s.protect(markHide|markEmpty, plan.Empty)
	}
	s.protect(markHide, slices.Concat(plan.Hide, otherTerminals()))

	var l layout
	for path, m := range s.marked {
		l = append(l, place{path, m})
	}
	slices.SortFunc(l, func(a, b place) int { return strings.Compare(a.path, b.path) })
	return l, nil
}

// survey resolves many paths, and looks at each folder on the way only once.
type survey struct {
	seen   map[string]resolved
	marked map[string]marks
	roots  []string
}

func newSurvey() *survey {
	return &survey{seen: map[string]resolved{"/": {path: "/", marks: markFolder}}, marked: map[string]marks{}}
}

type resolved struct {
	path  string
	links []string // the links that were followed
	marks
}

func (s *survey) resolve(path string) resolved {
	path = filepath.Clean(path)
	if r, ok := s.seen[path]; ok {
		return r
	}
	parent := s.resolve(filepath.Dir(path))
	r := resolved{filepath.Join(parent.path, filepath.Base(path)), parent.links, markAbsent}
	s.seen[path] = r // A loop of links ends here.
	var stat unix.Stat_t
	if !parent.has(markFolder) || unix.Lstat(r.path, &stat) != nil {
		return r
	}
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFDIR:
		r.marks = markFolder
	case unix.S_IFLNK:
		link := r.path
		r = s.resolve(targetOf(link))
		r.links = slices.Concat(parent.links, []string{link}, r.links)
	default:
		r.marks = 0
	}
	s.seen[path] = r
	return r
}

// targetOf returns where a link points, or the path itself if it is no link.
func targetOf(link string) string {
	target, err := os.Readlink(link)
	switch {
	case err != nil:
		return link
	case filepath.IsAbs(target):
		return filepath.Clean(target)
	}
	return filepath.Join(filepath.Dir(link), target)
}

// planted says that a path leads through a link which an earlier command could have made.
func (s *survey) planted(r resolved) bool {
	return slices.ContainsFunc(r.links, func(link string) bool {
		return slices.ContainsFunc(s.roots, func(root string) bool { return within(link, root) })
	})
}

func (s *survey) grant(mark marks, paths []string) {
	for _, path := range paths {
		if r := s.resolve(path); !s.planted(r) && (!r.has(markAbsent) || mark.has(markSocket)) {
			s.marked[r.path] |= mark | r.marks
		}
	}
}

func (s *survey) protect(mark marks, paths []string) {
	for _, path := range paths {
		r := s.resolve(path)
		if r.has(markAbsent) && mark.has(markHide) {
			continue
		}
		s.marked[r.path] |= mark | r.marks
		s.pin(filepath.Dir(r.path))
		for _, link := range r.links {
			s.marked[link] |= markPin
			s.pin(filepath.Dir(link))
		}
	}
}

func (s *survey) pin(folder string) {
	for ; folder != "/" && !s.marked[folder].has(markPin); folder = filepath.Dir(folder) {
		if s.resolve(folder).has(markFolder) {
			s.marked[folder] |= markPin | markFolder
		}
	}
}

// namesIn lists at most limit names of a folder, or all if it is negative, and none if the folder cannot be read.
func namesIn(folder string, limit int) []string {
	fd, err := unix.Open(folder, unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), folder)
	defer file.Close()
	names, _ := file.Readdirnames(limit)
	return names
}

// within says whether path is folder, or lies beneath it.
func within(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (rest == "" || rest[0] == '/' || folder == "/")
}

func (l layout) marksOf(path string) marks {
	i, found := slices.BinarySearchFunc(l, path, func(p place, path string) int { return strings.Compare(p.path, path) })
	if !found {
		return 0
	}
	return l[i].marks
}

// downTo yields the marks of each folder that leads to path, and then of path.
func (l layout) downTo(path string) func(func(marks) bool) {
	return func(yield func(marks) bool) {
		for i := 1; i <= len(path); i++ {
			if (i == 1 || i == len(path) || path[i] == '/') && !yield(l.marksOf(path[:i])) {
				return
			}
		}
	}
}

func (l layout) access(path string) access {
	hide, write := false, false
	for m := range l.downTo(path) {
		write = (write || m.has(markWrite)) && !m.has(markReadOnly)
		hide = (hide && !m.has(markWrite) || m.has(markHide)) && !m.has(markRead)
	}
	switch {
	case hide:
		return hidden
	case write:
		return writable
	}
	return readable
}

// around returns the access to the folder that holds path.
func (l layout) around(path string) access {
	if path == "/" {
		return readable
	}
	return l.access(filepath.Dir(path))
}

// beneathWritable says whether Landlock lets path be written. It cannot take back part of what it grants.
func (l layout) beneathWritable(path string) bool { return l.beneath(markWrite, path) }

func (l layout) beneath(mark marks, path string) bool {
	for m := range l.downTo(path) {
		if m.has(mark) {
			return true
		}
	}
	return false
}

// absent lists the protected names that no mount can keep from being created.
func (l layout) absent() []string {
	var paths []string
	for _, p := range l {
		if p.has(markAbsent) && p.has(markReadOnly) && l.around(p.path) == writable {
			paths = append(paths, p.path)
		}
	}
	return paths
}
