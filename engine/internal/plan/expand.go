package plan

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/confine"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// maxSiblings is the most entries that are kept read-only one by one, beside a path that a call may create.
const maxSiblings = 1000

// lists is a result with each group and glob turned into paths.
type lists struct {
	write, readOnly, grant, change, protect, secret, read, hide, sockets []string
}

// Expand turns a decided plan into the paths and variables of this site.
//
// The result's lists are ranked, while the launcher lets the longest path decide.
// So a weaker entry is dropped wherever it lies inside a stronger one.
func (s *Site) Expand(ctx context.Context, decided *Decided) (*launch.Plan, error) {
	result := decided.Result
	plan := &launch.Plan{Tier: result.Tier, Why: result.Why, Digest: decided.Digest(), Network: launch.Open}
	defer tidy(plan)
	if result.Tier == string(confine.None) {
		return plan, nil
	}
	l, err := s.list(ctx, result)
	if err != nil {
		return nil, err
	}
	plan.Network, plan.Serve, plan.Scrub = result.Network, result.Serve, s.scrubbed(result)
	if plan.Network == launch.Proxied {
		plan.Hosts = slices.Concat(decided.Input.Permissions.Hosts.Allow, result.Hosts)
	}
	plan.Sockets = l.sockets
	s.provideAbsent(plan, &l, decided.Input.Confine.Write)
	s.arrangeWriting(plan, l)
	s.arrangeReading(plan, l, result.OwnSettings)
	return plan, nil
}

func (s *Site) list(ctx context.Context, result Result) (l lists, err error) {
	s.expectGlobs(slices.Concat(result.ReadOnly, result.Grant, result.Protect, result.Read, result.Hide))
	for into, entries := range map[*[]string][]string{
		&l.write: result.Write, &l.readOnly: result.ReadOnly, &l.grant: result.Grant, &l.protect: result.Protect,
		&l.secret: result.Secret, &l.read: result.Read, &l.hide: result.Hide, &l.sockets: result.Sockets,
	} {
		var failed error
		*into, failed = s.paths(ctx, entries)
		err = errors.Join(err, failed)
	}
	l.secret = append(l.secret, s.Secrets...)
	for _, name := range result.Change {
		// The part of a name that was not known when the call was judged may be anything.
		if known, _, partly := strings.Cut(name, "…"); partly {
			name = filepath.Dir(known + "x")
		}
		l.change = append(l.change, s.inEachWorktree(name)...)
	}
	l.write = slices.DeleteFunc(l.write, func(path string) bool { return path == s.guarded })
	if slices.Contains(result.ReadOnly, "<tracked files>") {
		output, failed := s.ignoredEntries(ctx)
		l.write, err = append(l.write, output...), errors.Join(err, failed)
	}
	for _, root := range s.workedIn() {
		// Claude Code keeps its linked worktrees among its settings.
		l.write = append(l.write, filepath.Join(root, ".claude", "worktrees"))
	}
	return l, err
}

// inEachWorktree returns the paths that a call's name may stand for, since it starts at the root of whichever holds it.
func (s *Site) inEachWorktree(name string) (found []string) {
	if !filepath.IsLocal(name) || name == "~" || strings.HasPrefix(name, "~/") {
		return []string{s.absolute(name)}
	}
	for _, root := range s.workedIn() {
		found = append(found, filepath.Join(root, name))
	}
	return found
}

// provideAbsent lets a command create what the profile grants, although it is not there yet.
func (s *Site) provideAbsent(plan *launch.Plan, l *lists, granted []string) {
	for _, path := range slices.DeleteFunc(s.locateAll(granted), s.exists) {
		if strings.Contains(filepath.Base(path), ".") || withinAny(path, s.Roots) {
			l.change = append(l.change, path)
		} else {
			plan.Make = append(plan.Make, path)
		}
	}
}

func (s *Site) expectGlobs(entries []string) {
	globs := []string{secretNames}
	for _, entry := range entries {
		if pattern := wholeFolder(entry); isGlob(pattern) && !strings.ContainsAny(entry[:1], "~$/<") {
			globs = append(globs, pattern)
		}
	}
	for _, root := range s.Roots {
		indexOf(root).expect(globs)
	}
}

func (s *Site) arrangeWriting(plan *launch.Plan, l lists) {
	for _, root := range s.Roots {
		plan.Empty = append(plan.Empty, filepath.Join(root, paths.State))
	}
	// The worktree, and the git folders of submodules, are writable even though they lie in a protected folder.
	never := s.resolveAll(slices.Concat(l.protect, l.hide, plan.Empty))
	isProtected := func(path string) bool {
		path = s.resolve(path)
		return withinAny(path, never) && !slices.Contains(s.gitDirs, path) && !slices.Contains(s.Roots, path)
	}
	granted := slices.DeleteFunc(slices.Clone(l.grant), isProtected)
	changed := slices.DeleteFunc(slices.Clone(l.change), isProtected)
	lifted := s.resolveAll(slices.Concat(granted, changed))
	readOnly := slices.DeleteFunc(l.readOnly, func(path string) bool { return slices.Contains(lifted, s.resolve(path)) })

	plan.Make = slices.DeleteFunc(append(plan.Make, s.cachesToMake()...), isProtected)
	if s.Temp != "" && slices.Contains(l.write, s.Temp) {
		plan.Make = append(plan.Make, s.Temp)
	}
	plan.Write = slices.DeleteFunc(slices.Concat(l.write, granted), func(path string) bool { return !s.exists(path) || isProtected(path) })
	plan.ReadOnly = slices.Concat(readOnly, l.protect, plan.Empty)
	for _, path := range slices.DeleteFunc(slices.Clone(s.Write), isProtected) {
		if places.IsDir(path) {
			plan.Write = append(plan.Write, path)
		} else if !withinAny(path, s.Roots) {
			changed, lifted = append(changed, path), append(lifted, path)
		}
	}
	for _, path := range changed {
		s.allowChange(plan, path, lifted)
	}
	s.dropIdleProtections(plan)
	// Git makes these with the first linked worktree or submodule. Were they only absent, a person's would be moved aside.
	plan.Absent = slices.DeleteFunc(plan.Absent, func(path string) bool {
		name := filepath.Base(path)
		made := (name == "worktrees" || name == "modules") && filepath.Dir(path) == s.Repo.CommonDir
		if made {
			plan.Make, plan.ReadOnly = append(plan.Make, path), append(plan.ReadOnly, path)
		}
		return made
	})
}

// allowChange lets a command create, replace or remove a path. That takes its folder,
// so whatever else the folder holds is made read-only.
func (s *Site) allowChange(plan *launch.Plan, path string, others []string) {
	layout := s.layoutOf(plan)
	parent := filepath.Dir(path)
	if s.resolve(parent) != parent {
		return // the path was judged with its links followed, so this one is newer than the decision
	}
	for !s.exists(parent) {
		parent = filepath.Dir(parent)
	}
	if layout.writable(path) && layout.writable(parent) {
		return
	}
	siblings, _ := os.ReadDir(parent)
	// Without mounts, only the supervisor would keep the siblings.
	if s.exists(path) && !isLink(path) && (plan.Tier != string(confine.Full) || len(siblings) > maxSiblings) || parent == "/" {
		plan.Write = append(plan.Write, path)
		return
	}
	plan.ReadOnly = slices.DeleteFunc(plan.ReadOnly, func(other string) bool { return s.resolve(other) == parent })
	plan.Write = append(plan.Write, parent)
	for _, entry := range siblings {
		sibling := filepath.Join(parent, entry.Name())
		if !layout.writable(sibling) && !slices.Contains(others, sibling) && entry.Type()&os.ModeSymlink == 0 {
			plan.ReadOnly = append(plan.ReadOnly, sibling)
		}
	}
}

// dropIdleProtections keeps only the read-only paths that lie in a writable folder, and sets the absent ones apart.
func (s *Site) dropIdleProtections(plan *launch.Plan) {
	layout := s.layoutOf(plan)
	var present []string
	for _, path := range plan.ReadOnly {
		resolved := s.resolve(path)
		// A link in a writable folder must stay as it is, wherever it leads.
		if !layout.writable(s.resolve(filepath.Dir(path))) && !layout.writable(filepath.Dir(resolved)) && !layout.write[resolved] {
			continue
		}
		if s.exists(path) {
			present = append(present, path)
		} else {
			plan.Absent = append(plan.Absent, path)
		}
	}
	plan.Empty = slices.DeleteFunc(plan.Empty, func(dir string) bool { return !s.exists(dir) })
	plan.ReadOnly = slices.DeleteFunc(present, func(path string) bool { return slices.Contains(plan.Empty, path) })
}

func (s *Site) arrangeReading(plan *launch.Plan, l lists, ownSettings []string) {
	never := s.resolveAll(l.hide)
	isHidden := func(path string) bool { return withinAny(s.resolve(path), never) }
	read := slices.DeleteFunc(append(l.read, s.ownSettings(plan, ownSettings)...), isHidden)
	// What may be written may be read. But a writable project or home folder does not open the secrets in it.
	written := slices.DeleteFunc(slices.Concat(l.grant, l.change), isHidden)
	opened, exact := s.resolveAll(read), s.resolveAll(slices.Concat(written, s.Roots))
	secret := slices.DeleteFunc(s.outermost(l.secret), func(path string) bool {
		return withinAny(s.resolve(path), opened) || slices.Contains(exact, s.resolve(path))
	})
	read = append(read, written...)
	plan.Hide = slices.DeleteFunc(slices.Concat(secret, l.hide), func(path string) bool { return !s.exists(path) })
	hidden := s.resolveAll(plan.Hide)
	plan.Read = slices.DeleteFunc(read, func(path string) bool { return !withinAny(s.resolve(path), hidden) || !s.exists(path) })
	for _, dir := range plan.Empty {
		plan.Read = append(plan.Read, slices.DeleteFunc(s.under(dir, fixed()["state that is shown"]), func(path string) bool { return !s.exists(path) })...)
	}
}

// outermost drops the paths that lie inside others, unless a worktree lies between the two.
func (s *Site) outermost(paths []string) []string {
	folders, roots := map[string]bool{}, map[string]bool{}
	for _, path := range paths {
		folders[path] = true
	}
	for _, root := range s.Roots {
		roots[root] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return nearest(filepath.Dir(path), folders, roots) })
}

// ownSettings lists the folders under ~/.config of those programs that no command could have written.
func (s *Site) ownSettings(plan *launch.Plan, programs []string) (found []string) {
	for _, program := range programs {
		for _, dir := range s.settingsFolders() {
			own := filepath.Join(dir, filepath.Base(program))
			if !listingOf(dir).holds(program) || s.places.Locate(s.resolve(own)).Is(places.Secret|places.Harness) {
				continue
			}
			if installed, _ := s.LookPath(program, plan); installed != "" && installed == s.firstOnPath(program) {
				found = append(found, own)
			}
		}
	}
	return found
}

func (s *Site) firstOnPath(program string) string {
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		if file := filepath.Join(dir, program); isProgram(file) {
			return file
		}
	}
	return ""
}

func (s *Site) resolveAll(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = s.resolve(path)
	}
	return resolved
}

// layout answers for a plan as the launcher would.
type layout struct{ write, readOnly, hide, read map[string]bool }

func (s *Site) layoutOf(plan *launch.Plan) layout {
	set := func(lists ...[]string) map[string]bool {
		members := map[string]bool{}
		for _, path := range slices.Concat(lists...) {
			members[s.resolve(path)] = true
		}
		return members
	}
	return layout{set(plan.Write, plan.Make), set(plan.ReadOnly, plan.Absent, plan.Empty), set(plan.Hide, plan.Empty), set(plan.Read)}
}

func (l layout) writable(path string) bool { return nearest(path, l.write, l.readOnly) }

func (l layout) hidden(path string) bool {
	shown := maps.Clone(l.read)
	maps.Copy(shown, l.write)
	return nearest(path, l.hide, shown)
}

// nearest reports whether the closest folder around path that either set holds is in yes alone.
func nearest(path string, yes, no map[string]bool) bool {
	for ; !no[path]; path = filepath.Dir(path) {
		if yes[path] || path == filepath.Dir(path) {
			return yes[path]
		}
	}
	return false
}

// tidy sorts each list and makes it print as [] rather than null.
func tidy(p *launch.Plan) {
	for _, list := range []*[]string{&p.Write, &p.Make, &p.ReadOnly, &p.Absent, &p.Hide, &p.Empty, &p.Read, &p.Sockets, &p.Scrub, &p.Hosts, &p.Serve} {
		*list = append([]string{}, *list...)
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
}

// InCopy moves a plan's writing from the worktree to a scratch copy of it.
func (s *Site) InCopy(plan *launch.Plan, copyRoot string) {
	kept := slices.Concat(s.Roots, []string{s.Repo.CommonDir})
	plan.Write = append(slices.DeleteFunc(plan.Write, func(path string) bool { return withinAny(path, kept) }), copyRoot)
	plan.ReadOnly = append(plan.ReadOnly, kept...)
}

// Receiving returns a copy of a plan that can also take a push into the repository at dir.
func (s *Site) Receiving(plan *launch.Plan, dir string) *launch.Plan {
	if dir = s.resolve(dir); places.IsDir(filepath.Join(dir, ".git")) {
		dir = filepath.Join(dir, ".git")
	}
	if !s.exists(filepath.Join(dir, "HEAD")) || !places.IsDir(filepath.Join(dir, "objects")) || s.Hides(plan, dir) {
		return plan
	}
	receiving := *plan
	receiving.Write = append(slices.Clone(plan.Write), dir)
	receiving.ReadOnly = slices.Concat(plan.ReadOnly, s.under(dir, []string{"config", "commondir", "hooks"}))
	return &receiving
}
