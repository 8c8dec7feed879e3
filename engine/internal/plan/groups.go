package plan

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/paths"
)

//go:embed groups.txt
var groupTable string

// fixed holds the entries of groups.txt by heading.
var fixed = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	var heading string
	for line := range strings.Lines(groupTable) {
		switch line = strings.TrimSpace(line); {
		case strings.HasPrefix(line, "#"):
		case strings.HasPrefix(line, "["):
			heading = strings.Trim(line, "[]")
		default:
			groups[heading] = append(groups[heading], strings.Fields(line)...)
		}
	}
	return groups
})

// paths returns all that a list of a plan names.
func (s *Site) paths(ctx context.Context, entries []string) ([]string, error) {
	var found []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry, "<") || !strings.HasSuffix(entry, ">") {
			found = append(found, s.locate(entry)...)
			continue
		}
		members, err := s.group(ctx, strings.Trim(entry, "<>"))
		if err != nil {
			return nil, err
		}
		found = append(found, members...)
	}
	return found, nil
}

func (s *Site) group(ctx context.Context, name string) ([]string, error) {
	switch name {
	case "worktree":
		return s.Roots, nil
	case "home":
		return s.homeUnlessWorkedIn(), nil
	case "temp":
		return []string{s.tempFolder(), "/tmp", "/var/tmp"}, nil
	case "own temp":
		return slices.DeleteFunc([]string{s.Temp}, func(dir string) bool { return dir == "" }), nil
	case "programs":
		return append(s.fixedGroup(name), s.programsOnPath()...), nil
	case "rules":
		return append(s.fixedGroup(name), s.locateAll(s.RuleFiles)...), nil
	case "uah":
		return ownPrograms(), nil
	case "uah's state":
		return paths.UserFolders(s.home, s.getenv), nil
	case "hook settings":
		return s.hookSettings(), nil
	case "instructions":
		return slices.Concat(s.ofKind(places.Instructions), s.ofKind(places.Servers), s.locate(nestedInstructions)), nil
	case "workflows":
		return s.ofKind(places.Workflows), nil
	case "git":
		return s.gitDirs, nil
	case "git hooks":
		return s.gitHooks(), nil
	case "git config":
		return s.gitSettings(), nil
	case "secret files":
		return s.secretFiles(ctx), nil
	case "other programs' settings":
		return s.programSettings(), nil
	case "tracked files":
		return s.trackedEntries(ctx)
	}
	if fixed()[name] == nil {
		return nil, fmt.Errorf("a plan names <%s>, and there is no such group of paths", name)
	}
	return s.fixedGroup(name), nil
}

func (s *Site) fixedGroup(name string) (found []string) {
	for _, entry := range fixed()[name] {
		path, _, _ := strings.Cut(entry, ":")
		found = append(found, s.locate(path)...)
	}
	return found
}

func (s *Site) locateAll(entries []string) (found []string) {
	for _, entry := range entries {
		found = append(found, s.locate(entry)...)
	}
	return found
}

func (*Site) under(dir string, names []string) (found []string) {
	for _, name := range names {
		found = append(found, filepath.Join(dir, name))
	}
	return found
}

// homeUnlessWorkedIn matters where the home folder lies in a temp folder, as it does in many containers.
func (s *Site) homeUnlessWorkedIn() []string {
	home := s.resolve(s.home)
	if slices.Contains(s.Roots, home) || home == "/" || home == "/tmp" || home == s.resolve(s.tempFolder()) {
		return nil
	}
	return []string{s.home}
}

// cachesToMake lists the absent caches of the tools that are installed.
func (s *Site) cachesToMake() (found []string) {
	var onPath []*listing
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		onPath = append(onPath, listingOf(dir))
	}
	for _, entry := range fixed()["caches"] {
		path, program, made := strings.Cut(entry, ":")
		if made && slices.ContainsFunc(onPath, func(l *listing) bool { return l.holds(program) }) {
			found = append(found, slices.DeleteFunc(s.locate(path), s.exists)...)
		}
	}
	return found
}

// programsOnPath keeps a script from planting a program that the agent's client or uah would then run.
// A folder in the worktree, such as a virtual environment's, must stay open to installs.
func (s *Site) programsOnPath() (found []string) {
	for _, dir := range filepath.SplitList(s.getenv("PATH")) {
		switch {
		case !filepath.IsAbs(dir):
		case withinAny(s.resolve(dir), s.Roots) || slices.Contains([]string{"/tmp", s.tempFolder()}, filepath.Clean(dir)):
			found = append(found, s.under(dir, []string{"git", "sh", "bash", "uah", "uah-hook"})...)
		default:
			found = append(found, filepath.Clean(dir))
		}
	}
	return found
}

var ownPrograms = sync.OnceValue(func() []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return []string{self, filepath.Join(filepath.Dir(self), "uah-hook")}
})

// hookSettings lists what the tool rules call the harness, but for git's files and uah's state, which have their own groups.
func (s *Site) hookSettings() (found []string) {
	found = s.hooksPaths()
	for _, pattern := range places.Patterns(places.Harness) {
		if strings.HasPrefix(pattern, ".git/") || pattern == paths.State || strings.Contains(pattern, "*") {
			continue
		}
		found = append(found, s.locate(pattern)...)
		if strings.HasPrefix(pattern, ".") && !strings.HasPrefix(pattern, "./") {
			found = append(found, filepath.Join(s.home, pattern))
		}
	}
	return found
}
