package dependencies

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/dependencies/internal/versions"
	"github.com/universal-agent-harness/uah/plugins/internal/lockfile"
)

// relock gives the command that brings each lock file up to date.
var relock = map[string]string{
	"package-lock.json": "npm install", "npm-shrinkwrap.json": "npm install", "pnpm-lock.yaml": "pnpm install", "yarn.lock": "yarn install",
	"bun.lock": "bun install", "Cargo.lock": "cargo update --workspace", "poetry.lock": "poetry lock", "pdm.lock": "pdm lock", "uv.lock": "uv lock",
	"Pipfile.lock": "pipenv lock", "Gemfile.lock": "bundle lock", "gems.locked": "bundle lock", "composer.lock": "composer update --minimal-changes",
}

// locksIn returns a folder's lock files that are made from manifests of one name.
func (s *inventory) locksIn(dir, manifest string) (locks []*parsed) {
	for name := range relock {
		if file := s.files[path.Join(dir, name)]; file != nil && lockfile.FormatOf(name).Manifest == manifest {
			locks = append(locks, file)
		}
	}
	slices.SortFunc(locks, func(a, b *parsed) int { return strings.Compare(a.Path, b.Path) })
	return locks
}

// locksOf returns the lock files beside a manifest, or else those of the nearest workspace that it is a member of.
func (s *inventory) locksOf(file *parsed) []*parsed {
	own := path.Dir(file.Path)
	for dir := own; ; dir = path.Dir(dir) {
		locks := slices.DeleteFunc(s.locksIn(dir, path.Base(file.Path)), func(lock *parsed) bool { return dir != own && !s.isMember(file, lock) })
		if len(locks) > 0 || dir == "." || dir == "/" {
			return locks
		}
	}
}

// memberFolder returns a manifest's folder, from that of a lock file at or above it.
func memberFolder(manifest, lock *parsed) string {
	if path.Dir(manifest.Path) == path.Dir(lock.Path) {
		return "."
	}
	return strings.TrimPrefix(path.Dir(manifest.Path), path.Dir(lock.Path)+"/")
}

func (s *inventory) isMember(file, lock *parsed) bool {
	if lock.lock == nil {
		return true // It may be, and the lock file has a finding of its own.
	}
	folder := memberFolder(file, lock)
	if _, listed := lock.lock.Members[folder]; listed {
		return true
	}
	if root := s.files[path.Join(path.Dir(lock.Path), "package.json")]; root != nil && root.manifest != nil && file.manifest.Ecosystem == "npm" {
		if lock.lock.Members == nil && inWorkspaces(root.manifest.Workspaces, folder) {
			return true
		}
	}
	key := advisories.Key(file.manifest.Ecosystem, file.manifest.Name)
	return lock.lock.Members == nil && file.manifest.Name != "" && slices.ContainsFunc(lock.lock.Packages, func(p lockfile.Package) bool {
		return p.Origin == lockfile.Own && advisories.Key(p.Ecosystem, p.Name) == key
	})
}

func inWorkspaces(patterns []string, folder string) (member bool) {
	for _, pattern := range patterns {
		pattern, negated := strings.CutPrefix(pattern, "!")
		matched, _ := path.Match(pattern, folder) // A broken pattern matches nothing.
		if above, deep := strings.CutSuffix(pattern, "/**"); matched || deep && isUnder(folder, above) {
			member = !negated
		}
	}
	return member
}

// published returns a requirement under the name that its registry knows, which npm's aliases hide.
func published(r lockfile.Requirement) lockfile.Requirement {
	if target, aliased := strings.CutPrefix(r.Constraint, "npm:"); aliased {
		if name, constraint := lockfile.SplitNPM(target); constraint != "" || !strings.ContainsAny(target, "^~<>=*.") {
			r.Name, r.Constraint = name, constraint
		} else {
			r.Constraint = target
		}
	}
	return r
}

func allows(r lockfile.Requirement, p lockfile.Package) bool {
	return r.Origin != lockfile.Registry || p.Origin != lockfile.Registry || !versions.Excludes(p.Ecosystem, published(r).Constraint, p.Version)
}

// addManifest compares a manifest with its lock files. What none of them holds is listed as the manifest asks for it.
func (s *inventory) addManifest(file *parsed) {
	m, locks := file.manifest, s.lockedBy[file.Path]
	loose := slices.Clone(m.Requirements)
	for _, lock := range locks {
		if lock.lock == nil {
			return
		}
		missing := s.compare(file, lock)
		loose = slices.DeleteFunc(loose, func(r lockfile.Requirement) bool { return !slices.Contains(missing, r) })
	}
	var unmatched []dependency
	for _, r := range loose {
		line := lineOf(file.text, r.Name)
		r = published(r)
		if r.Origin == lockfile.Own || r.Offered && locks != nil || s.own[advisories.Key(m.Ecosystem, r.Name)] != nil {
			continue
		}
		d := dependency{path: file.Path, Package: lockfile.Package{
			Name: r.Name, Ecosystem: m.Ecosystem, Version: versions.Exact(m.Ecosystem, r.Constraint), Origin: r.Origin, Line: line, Direct: true, Development: r.Development,
		}}
		s.dependencies, unmatched = append(s.dependencies, d), append(unmatched, d)
	}
	if len(locks) == 0 && len(unmatched) > 0 && !s.hasListBeside(file) {
		s.problem(ruleUnchecked, file.Path, 0, "", "there is no lock file, so the versions that this installs were not checked", nameAnSBOM)
	}
}

// hasListBeside reports whether a manifest's folder has a list of its ecosystem, such as requirements.txt, or there is an SBOM.
func (s *inventory) hasListBeside(file *parsed) bool {
	return slices.ContainsFunc(s.paths, func(name string) bool {
		other := s.files[name]
		return other.lock != nil && (other.isSBOM || other.lock.Ecosystem == file.manifest.Ecosystem && path.Dir(name) == path.Dir(file.Path))
	})
}

// compare notes where a manifest and a lock file differ, and returns the requirements that the lock file does not meet.
func (s *inventory) compare(file, lock *parsed) (missing []lockfile.Requirement) {
	m, lockName := file.manifest, path.Base(lock.Path)
	exempt := slices.Concat(lock.lock.Exempt, m.Overridden)
	if root := s.files[path.Join(path.Dir(lock.Path), path.Base(file.Path))]; root != nil && root.manifest != nil {
		exempt = append(exempt, root.manifest.Overridden...)
	}
	for i, name := range exempt {
		exempt[i] = advisories.Key(m.Ecosystem, name)
	}
	asked := slices.Clone(m.Peers)
	for _, r := range m.Requirements {
		asked = append(asked, r.Name)
		key := advisories.Key(m.Ecosystem, r.Name)
		if r.Origin == lockfile.Own || r.Offered || slices.Contains(exempt, key) {
			continue
		}
		locked := lock.named(r)
		var message string
		switch {
		case len(locked) == 0 && !r.Conditional && s.own[key] == nil:
			message = fmt.Sprintf("%s is asked for, and %s does not have it", r.Name, lockName)
		case len(locked) > 0 && !r.Conditional && !slices.ContainsFunc(locked, func(p lockfile.Package) bool { return allows(r, p) }):
			message = fmt.Sprintf("%s is asked for as %s, and %s has %s", r.Name, r.Constraint, lockName, locked[0].Version)
		default:
			continue
		}
		missing = append(missing, r)
		s.problem(ruleUnlocked, file.Path, lineOf(file.text, r.Name), r.Name, message, relock[lockName])
	}
	for _, name := range lock.lock.Members[memberFolder(file, lock)] {
		if !slices.Contains(asked, name) {
			s.problem(ruleUnlocked, file.Path, 0, name, fmt.Sprintf("%s is not asked for, and %s has it as a direct dependency", name, lockName), relock[lockName])
		}
	}
	return missing
}

// named returns the packages of a lock file that a requirement could mean: the direct ones, if it says which are.
func (p *parsed) named(r lockfile.Requirement) (found []lockfile.Package) {
	if p.positions == nil {
		p.positions = map[string][]int{}
		for i, entry := range p.lock.Packages {
			for _, name := range slices.Compact([]string{entry.Name, cmp.Or(entry.Alias, entry.Name)}) {
				key := advisories.Key(entry.Ecosystem, name)
				p.positions[key] = append(p.positions[key], i)
			}
		}
	}
	for _, name := range slices.Compact([]string{r.Name, published(r).Name}) {
		for _, i := range p.positions[advisories.Key(p.lock.Ecosystem, name)] {
			found = append(found, p.lock.Packages[i])
		}
	}
	if direct := slices.DeleteFunc(slices.Clone(found), func(entry lockfile.Package) bool { return !entry.Direct }); len(direct) > 0 {
		return direct
	}
	return found
}

// lineOf returns the line on which a manifest most likely asks for a name, or 0.
func lineOf(text []byte, name string) int {
	for _, pattern := range []string{`"` + name + `":`, "\n" + name + " ", `"` + name, `'` + name, name} {
		if at := bytes.Index(text, []byte(pattern)); at >= 0 {
			return 1 + bytes.Count(text[:at+1], []byte("\n"))
		}
	}
	return 0
}
