package plan

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/launch"
	"github.com/universal-agent-harness/uah/internal/paths"
)

// Site is where a command runs: its worktree, its user and its environment.
type Site struct {
	Repo tree.Repo
	Env  []string
	// Roots holds the worktrees that the command works in, the call's own first.
	Roots []string
	// RuleFiles lists the profile's files, which may lie outside .uah.
	RuleFiles []string
	// Write lists what the starter of the command needs written. It lifts no protection.
	Write []string
	// Secrets lists more files that hold credentials.
	Secrets []string
	// Temp is the command's own temp folder, if its plan gives it one.
	Temp string

	guarded string
	home    string
	inHome  *listing
	places  *places.Map
	gitDirs []string
	config  *gitConfig
	seen    map[string]seen
}

// NewSite describes a worktree as a process with this environment sees it.
func NewSite(ctx context.Context, repo tree.Repo, env []string) (*Site, error) {
	if repo.GitDir == filepath.Join(repo.Root, ".git") && repo.CommonDir != repo.GitDir {
		return nil, errors.New("git never makes .git/commondir, and this one leads it to another configuration\nnext: a person must look at that file, and remove it")
	}
	s := &Site{Repo: repo, Env: env, Roots: []string{repo.Root}, seen: map[string]seen{}}
	if s.home = filepath.Clean(s.getenv("HOME")); !filepath.IsAbs(s.home) {
		if s.home, _ = os.UserHomeDir(); !filepath.IsAbs(s.home) {
			return nil, errors.New("the home folder is unknown, so no plan can protect it: set HOME")
		}
	}
	s.places = places.New(repo.Root, s.home, s.tempFolder(), paths.UserFolders(s.home, s.getenv))
	s.home, s.inHome = s.places.Home, listingOf(s.places.Home)
	s.gitDirs = gitDirsOf(repo.CommonDir)
	var err error
	s.config, err = s.readGitConfig(ctx)
	return s, err
}

func (s *Site) getenv(name string) string { return launch.Getenv(s.Env, name) }

func (s *Site) tempFolder() string {
	if dir := s.getenv("TMPDIR"); filepath.IsAbs(dir) {
		return dir
	}
	return "/tmp"
}

// NewTemp names a temp folder for one launch alone.
func (s *Site) NewTemp(launchFolder string) string {
	return filepath.Join(s.tempFolder(), "uah-"+filepath.Base(launchFolder))
}

// Visit adds the worktree that holds dir, if it is a linked worktree of the same repository.
func (s *Site) Visit(dir string) {
	if dir = s.absolute(dir); dir == s.Repo.Root || len(s.gitDirs) == 1 {
		return
	}
	repo, err := tree.Find(dir)
	if err != nil || !s.ownsWorktree(repo) {
		return
	}
	if repo.Root == s.guarded {
		s.guarded = ""
	}
	if !slices.Contains(s.Roots, repo.Root) {
		s.Roots = append(s.Roots, repo.Root)
	}
}

// Guard protects the state, rules and secrets of the worktree where a session began, for a command
// that works in another. It does not become writable unless it is visited.
func (s *Site) Guard(root string) {
	if !slices.Contains(s.Roots, root) {
		s.Roots, s.guarded = append(s.Roots, root), root
	}
}

// workedIn lists the worktrees that the command may write.
func (s *Site) workedIn() []string {
	return slices.DeleteFunc(slices.Clone(s.Roots), func(root string) bool { return root == s.guarded })
}

// WorktreeAt returns the name of the linked worktree whose root is dir, or "".
func (s *Site) WorktreeAt(dir string) string {
	if repo, err := tree.Find(dir); err == nil && repo.Root == s.resolve(dir) && repo.GitDir != repo.CommonDir && s.ownsWorktree(repo) {
		return s.Name(repo.Root)
	}
	return ""
}

// ownsWorktree asks the protected side, since any script can write a .git file that points here.
func (s *Site) ownsWorktree(repo tree.Repo) bool {
	if repo.CommonDir != s.Repo.CommonDir || !slices.Contains(s.gitDirs, repo.GitDir) {
		return false
	}
	if repo.GitDir == repo.CommonDir {
		return filepath.Join(repo.Root, ".git") == repo.GitDir
	}
	back, _ := os.ReadFile(filepath.Join(repo.GitDir, "gitdir"))
	return s.resolve(from(repo.GitDir, strings.TrimSpace(string(back)))) == filepath.Join(repo.Root, ".git")
}

// absolute reads a path as the journal writes it.
func (s *Site) absolute(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return filepath.Join(s.home, name[1:])
	}
	return from(s.Repo.Root, name)
}

// Name writes a path as the journal and the profile do: from the root, from ~, or absolute.
func (s *Site) Name(path string) string {
	if within(path, s.Repo.Root) {
		return filepath.ToSlash(filepath.Clean("./" + path[len(s.Repo.Root):]))
	}
	if home := s.places.Home; home != "/" && within(path, home) {
		return "~" + filepath.ToSlash(path[len(home):])
	}
	return path
}

// seen is a path with its links followed.
type seen struct {
	path string
	// present is true for a link that leads nowhere, too.
	present bool
}

// look asks the disk about each path at most once, and not at all below a folder that is absent.
func (s *Site) look(path string) seen {
	found, known := s.seen[path]
	if known {
		return found
	}
	found = seen{path, true}
	if dir := filepath.Dir(path); dir != path {
		parent := s.look(dir)
		found = seen{path: filepath.Join(parent.path, filepath.Base(path))}
		// Most of the paths that a plan names are in the home folder, and absent.
		if parent.present && (parent.path != s.home || s.inHome.entries == nil || s.inHome.holds(filepath.Base(path))) {
			target, err := os.Readlink(found.path)
			if found.present = !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) && !errors.Is(err, fs.ErrPermission); err == nil {
				found.path = s.places.Resolve(parent.path, target, true)
			}
		}
	}
	s.seen[path] = found
	return found
}

func (s *Site) resolve(path string) string { return s.look(path).path }

func (s *Site) exists(path string) bool { return s.look(path).present }

// locate returns the paths that one entry of a plan names. A glob names those that exist.
func (s *Site) locate(entry string) []string {
	switch {
	case strings.HasPrefix(entry, "$"):
		return s.locateByVariable(entry)
	case strings.HasPrefix(entry, "~"), strings.HasPrefix(entry, "../"), entry == "..", filepath.IsAbs(entry):
		return matching(s.absolute(entry))
	}
	pattern := wholeFolder(entry)
	var found []string
	for _, root := range s.Roots {
		// A name such as "app/[id]" is meant as it is written, if it exists.
		if literal := filepath.Join(root, pattern); !isGlob(pattern) || places.Exists(literal) {
			found = append(found, literal)
		}
		if isGlob(pattern) {
			found = append(found, indexOf(root).matching(pattern)...)
		}
	}
	return found
}

func (s *Site) locateByVariable(entry string) (found []string) {
	end := strings.IndexAny(entry+"/", "/.")
	name, rest := entry[1:end], entry[end:]
	for _, value := range filepath.SplitList(strings.TrimPrefix(s.getenv(name), "unix://")) {
		if filepath.IsAbs(value) && value != os.DevNull {
			found = append(found, matching(filepath.Clean(value)+rest)...)
		}
	}
	return found
}

// matching expands a glob outside the worktree.
func matching(pattern string) []string {
	pattern = strings.TrimSuffix(pattern, "/**")
	if !strings.Contains(pattern, "*") {
		return []string{pattern}
	}
	if dir, name := filepath.Split(pattern); !strings.Contains(dir, "*") && name != "**" {
		return listed(filepath.Clean(dir), func(e os.DirEntry) bool { return doublestar.MatchUnvalidated(name, e.Name()) })
	}
	found, _ := doublestar.FilepathGlob(pattern, doublestar.WithNoFollow()) // a bad pattern matches nothing
	return found
}

// wholeFolder drops the ending by which a glob covers all of a folder, since a path does that anyway.
func wholeFolder(pattern string) string {
	pattern = filepath.ToSlash(filepath.Clean(pattern))
	for _, ending := range []string{"/**/*", "/**", "/*"} {
		pattern = strings.TrimSuffix(pattern, ending)
	}
	if pattern == "**" {
		return "."
	}
	return pattern
}

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, `*?[{\`) }

// Covers reports whether any entry of a plan names the path, or a folder that holds it.
func (s *Site) Covers(ctx context.Context, entries []string, path string) bool {
	found, _ := s.paths(ctx, entries) // what cannot be listed covers nothing
	if slices.ContainsFunc(found, func(folder string) bool { return within(path, s.resolve(folder)) }) {
		return true
	}
	return within(path, s.Repo.Root) && cue.Globs(entries).Match(s.Name(path))
}

// LookPath finds a program on the part of PATH that the plan does not let a command write.
// It returns that part too.
func (s *Site) LookPath(program string, plan *launch.Plan) (found, path string) {
	layout := s.layoutOf(plan)
	dirs := slices.DeleteFunc(filepath.SplitList(s.getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || layout.writable(s.resolve(dir))
	})
	for _, dir := range dirs {
		if file := filepath.Join(dir, program); found == "" && isProgram(file) && !layout.writable(s.resolve(file)) {
			found = file
		}
	}
	return found, strings.Join(dirs, string(filepath.ListSeparator))
}

// Hides reports whether the plan keeps a command from reading a path that holds no link.
func (s *Site) Hides(plan *launch.Plan, path string) bool { return s.layoutOf(plan).hidden(path) }

func isProgram(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0
}

func from(dir, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(dir, name)
}

func within(path, folder string) bool { return places.Within(folder, path) }

func withinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return within(path, folder) })
}

// IsOwn reports whether a path is part of uah's keys or state.
func (s *Site) IsOwn(path string) bool {
	return withinAny(path, s.places.Own) || slices.ContainsFunc(s.Roots, func(root string) bool { return within(path, paths.InState(root)) })
}

// Pins reports whether a folder leads to a path that an entry names, and so cannot be moved or removed.
func (s *Site) Pins(ctx context.Context, entries []string, folder string) bool {
	found, _ := s.paths(ctx, entries) // what cannot be listed pins nothing
	return withinAny(folder, s.Roots) && slices.ContainsFunc(found, func(path string) bool { return within(path, folder) })
}
