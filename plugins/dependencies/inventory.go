package dependencies

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// dependency is one version of a package, as one file lists it.
type dependency struct {
	lockfile.Package
	path string
	// via is the direct dependency that brings an indirect one in, or "" if the file does not show it.
	via string
}

func (d dependency) key() string { return advisories.Key(d.Ecosystem, d.Name) }

func (d dependency) label() string { return strings.TrimSuffix(d.Name+"@"+d.Version, "@") }

// inventory is what a tree depends on.
type inventory struct {
	files map[string]*parsed
	// paths holds the keys of files, sorted.
	paths        []string
	dependencies []dependency
	// problems are the findings about files: unreadable, unlocked and unchecked.
	problems []sdk.Finding
	// own holds the versions of the tree's own packages, by key.
	own map[string][]string
	// lockedBy gives the lock files of each manifest.
	lockedBy map[string][]*parsed
	// goNeeds gives the modules that a Go module requires, by NAME@VERSION.
	goNeeds map[string][]string
}

func takeInventory(files map[string]*parsed, goNeeds map[string][]string) *inventory {
	s := &inventory{files: files, paths: slices.Sorted(maps.Keys(files)), own: map[string][]string{}, lockedBy: map[string][]*parsed{}, goNeeds: goNeeds}
	for _, name := range s.paths {
		s.noteOwn(files[name])
	}
	for _, name := range s.paths {
		if file := files[name]; file.manifest != nil {
			s.lockedBy[name] = s.locksOf(file)
		}
	}
	for _, name := range s.paths {
		switch file := files[name]; {
		case file.err != nil:
			s.noteUnreadable(file)
		case file.lock != nil:
			s.addLock(file)
		case file.manifest != nil:
			s.addManifest(file)
		case slices.Contains(otherLists, path.Base(name)) && !s.isCovered(name):
			s.problem(ruleUnchecked, name, 0, "", "the dependencies here were not checked, as uah does not read this file", nameAnSBOM)
		}
	}
	return s
}

const nameAnSBOM = "commit a lock file that uah reads, or name an SBOM in the dependencies gate's config.sboms"

func (s *inventory) problem(rule, file string, line int, subject, message, fix string) {
	s.problems = append(s.problems, sdk.Finding{
		Rule: rule, Path: file, Line: line, Message: message, Fingerprint: strings.TrimSpace(file + " " + subject), Facts: map[string]any{"fix": fix},
	})
}

func (s *inventory) noteOwn(file *parsed) {
	if m := file.manifest; m != nil && m.Name != "" {
		key := advisories.Key(m.Ecosystem, m.Name)
		s.own[key] = append(s.own[key], m.Version)
	}
	if lock := file.lock; lock != nil && lock.Ecosystem == "golang" && len(lock.Packages) > 0 && lock.Packages[0].Line == 0 {
		s.own[advisories.Key("golang", lock.Packages[0].Name)] = []string{""} // The module itself comes first, with no line.
	}
}

// noteUnreadable is lenient with a manifest that has no lock file beside it, which is often a template.
func (s *inventory) noteUnreadable(file *parsed) {
	place, cause, _ := strings.Cut(file.err.Error(), ": ")
	place, _, _ = strings.Cut(place, ":")
	line, _ := strconv.Atoi(place) // A finding can do without.
	rule := ruleUnreadable
	if lockfile.IsManifest(file.Path) && len(s.locksIn(path.Dir(file.Path), path.Base(file.Path))) == 0 {
		rule = ruleUnchecked
	}
	s.problem(rule, file.Path, line, "", "the file cannot be read: "+cause, "write it again with its package manager, or list it in the dependencies gate's config.exclude")
}

// isCovered reports whether another file may list the dependencies of one that is not read.
func (s *inventory) isCovered(name string) bool {
	return slices.ContainsFunc(s.paths, func(other string) bool {
		lock := s.files[other].lock
		return lock != nil && (s.files[other].isSBOM ||
			lock.Ecosystem == "maven" && strings.HasPrefix(path.Base(name), "build.gradle") && isUnder(other, path.Dir(name)) ||
			lock.Ecosystem == "npm" && path.Base(name) == "bun.lockb" && path.Dir(other) == path.Dir(name))
	})
}

func isUnder(file, dir string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

func (s *inventory) addLock(file *parsed) {
	lock := *file.lock
	lock.Packages = slices.Clone(lock.Packages) // The base's inventory may share the file.
	if lock.Ecosystem == "golang" {
		s.completeGo(file, &lock)
	}
	for _, name := range lock.Includes {
		if s.files[path.Join(path.Dir(file.Path), name)] == nil {
			s.problem(ruleUnchecked, file.Path, lineOf(file.text, name), name, "the requirements in "+name+" were not checked", "give it a name such as requirements-base.txt")
		}
	}
	s.markDirect(file, lock.Packages)
	via := bringers(lock.Packages)
	positions := map[string]int{}
	var unmatched []dependency
	for i, p := range lock.Packages {
		d := dependency{p, file.Path, via[i]}
		// An SBOM does not say which of its components are the project's own.
		if p.Origin == lockfile.Own || file.isSBOM && slices.ContainsFunc(s.own[d.key()], func(v string) bool { return v == "" || v == p.Version }) {
			continue
		}
		if at, listed := positions[d.key()+"@"+p.Version]; listed && s.dependencies[at].Origin == p.Origin {
			s.dependencies[at].merge(d)
			continue
		}
		positions[d.key()+"@"+p.Version], s.dependencies = len(s.dependencies), append(s.dependencies, d)
		if p.Origin == lockfile.Elsewhere || p.Version == "" {
			unmatched = append(unmatched, d)
		}
	}
	s.noteUnmatched(unmatched)
}

// merge takes in another copy of the same version.
func (d *dependency) merge(other dependency) {
	d.Direct, d.Script, d.Development = d.Direct || other.Direct, d.Script || other.Script, d.Development && other.Development
	if d.via = cmp.Or(d.via, other.via); d.Direct {
		d.via, d.Indirect = "", false
	}
}

// noteUnmatched says, once for a file, which of its packages advisories cannot speak for.
func (s *inventory) noteUnmatched(list []dependency) {
	if len(list) == 0 {
		return
	}
	first, cause, fix := list[0], "has no exact version", "pin each version, or commit a lock file"
	if first.Origin == lockfile.Elsewhere {
		cause, fix = "is not from a registry that advisories cover", "depend on a release, or review that code yourself"
	}
	message := fmt.Sprintf("%s was not checked for vulnerabilities, as it %s", first.Name, cause)
	if len(list) > 1 {
		message += fmt.Sprintf("; nor were %d more", len(list)-1)
	}
	s.problem(ruleUnchecked, first.path, first.Line, strconv.Itoa(len(list)), message, fix)
}

// completeGo adds what a go.mod leaves to go.sum, go.work and its dependencies' own go.mod files.
func (s *inventory) completeGo(file *parsed, lock *lockfile.Lock) {
	inWorkspace := false
	for dir := path.Dir(file.Path); !inWorkspace; dir = path.Dir(dir) {
		if inWorkspace = s.files[path.Join(dir, "go.work")] != nil; dir == "." || dir == "/" {
			break
		}
	}
	positions := map[string]int{}
	for i, p := range lock.Packages {
		if inWorkspace && s.own[advisories.Key("golang", p.Name)] != nil {
			lock.Packages[i].Origin = lockfile.Own
		}
	}
	// A workspace may keep its sums in any member, or in go.work.sum.
	if sum := s.files[path.Join(path.Dir(file.Path), "go.sum")]; sum != nil && sum.err == nil {
		for _, p := range lock.AddGoSum(file.text, sum.text) {
			if !inWorkspace {
				s.problem(ruleUnlocked, file.Path, p.Line, p.Name, fmt.Sprintf("%s@%s is not in go.sum", p.Name, p.Version), "go mod tidy")
			}
		}
	}
	for i, p := range lock.Packages {
		positions[cmp.Or(p.Alias, p.Name)] = i
	}
	for i, p := range lock.Packages {
		for _, name := range s.goNeeds[p.Name+"@"+p.Version] {
			if position, ok := positions[name]; ok {
				lock.Packages[i].Needs = append(lock.Packages[i].Needs, position)
			}
		}
	}
}

// markDirect takes from the manifests what the project asks for, where the lock file does not say.
func (s *inventory) markDirect(file *parsed, packages []lockfile.Package) {
	asked := map[string][]lockfile.Requirement{}
	for manifest, locks := range s.lockedBy {
		if slices.Contains(locks, file) {
			for _, r := range s.files[manifest].manifest.Requirements {
				key := advisories.Key(file.lock.Ecosystem, r.Name)
				asked[key] = append(asked[key], r)
			}
		}
	}
	needed := make([]bool, len(packages))
	for i, p := range packages {
		for _, position := range p.Needs {
			needed[position] = needed[position] || position != i
		}
	}
	saysDirect := slices.ContainsFunc(packages, func(p lockfile.Package) bool { return p.Direct })
	for i, p := range packages {
		wanted := slices.ContainsFunc(asked[advisories.Key(p.Ecosystem, cmp.Or(p.Alias, p.Name))], func(r lockfile.Requirement) bool { return allows(r, p) })
		packages[i].Direct = p.Direct || !saysDirect && wanted
		packages[i].Indirect = !packages[i].Direct && (p.Indirect || needed[i])
	}
}

// bringers returns, for each indirect package, the nearest package above it that is not itself indirect.
func bringers(packages []lockfile.Package) []string {
	via, reached := make([]string, len(packages)), make([]bool, len(packages))
	var queue []int
	// What is known to be direct goes first. Then comes what nothing else needs.
	for _, direct := range []bool{true, false} {
		for i, p := range packages {
			if p.Origin != lockfile.Own && !p.Indirect && p.Direct == direct {
				queue, reached[i] = append(queue, i), true
			}
		}
		for ; len(queue) > 0; queue = queue[1:] {
			from := queue[0]
			for _, next := range packages[from].Needs {
				if !reached[next] && packages[next].Indirect {
					via[next], reached[next], queue = cmp.Or(via[from], packages[from].Name), true, append(queue, next)
				}
			}
		}
	}
	return via
}
