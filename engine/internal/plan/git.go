package plan

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
)

// gitDirsOf lists a repository's own git folder, and those of its linked worktrees and submodules.
// It looks only where no plan lets a script create one.
func gitDirsOf(gitDir string) []string {
	dirs := []string{gitDir}
	for _, holder := range []string{"worktrees", "modules"} {
		dirs = append(dirs, gitDirsIn(filepath.Join(gitDir, holder))...)
	}
	return dirs
}

func gitDirsIn(holder string) (dirs []string) {
	for _, dir := range listed(holder, os.DirEntry.IsDir) {
		// A submodule's name may hold slashes. These two files are protected, unlike HEAD.
		if places.Exists(filepath.Join(dir, "config")) || places.Exists(filepath.Join(dir, "commondir")) {
			dirs = append(dirs, gitDirsOf(dir)...)
		} else {
			dirs = append(dirs, gitDirsIn(dir)...)
		}
	}
	return dirs
}

// Owns reports whether the plans protect this repository's configuration.
func (s *Site) Owns(repo tree.Repo) bool { return slices.Contains(s.gitDirs, repo.GitDir) }

// gitHooks lists the folders from which git runs hooks, and what uah keeps beside them.
// A folder of hooks that is committed counts among the hook settings, which a checkout may replace.
func (s *Site) gitHooks() (found []string) {
	for _, dir := range s.gitDirs {
		if filepath.Dir(dir) != filepath.Join(s.Repo.CommonDir, "worktrees") { // a linked worktree has none of its own
			found = append(found, filepath.Join(dir, "hooks"))
		}
	}
	found = append(found, s.under(s.Repo.CommonDir, []string{"uah"})...)
	return append(found, slices.DeleteFunc(s.hooksPaths(), func(dir string) bool { return withinAny(dir, s.Roots) })...)
}

func (s *Site) hooksPaths() []string {
	if dir := s.config.last("core.hookspath"); dir != "" && dir != os.DevNull {
		return s.locate(dir)
	}
	return nil
}

// HookNames lists the hooks that the repository or one of its submodules has.
func (s *Site) HookNames() (names []string) {
	for _, dir := range append(s.gitHooks(), s.hooksPaths()...) {
		for _, entry := range listingOf(dir).entries {
			if !entry.IsDir() && !strings.Contains(entry.Name(), ".") {
				names = append(names, entry.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// gitSettings lists git's configuration, and each file that could lead git to another.
func (s *Site) gitSettings() []string {
	found := append(s.under(s.Repo.CommonDir, []string{"worktrees", "info/exclude"}), s.config.files...)
	for _, dir := range s.gitDirs {
		found = append(found, s.under(dir, []string{"config", "config.worktree", "commondir", "gitdir", "modules"})...)
	}
	for _, root := range s.Roots {
		for _, dir := range append(submodulesOf(root), root) {
			if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && !info.IsDir() {
				found = append(found, filepath.Join(dir, ".git"))
			} else if err == nil && dir != root {
				found = append(found, s.under(filepath.Join(dir, ".git"), []string{"config", "commondir", "hooks"})...)
			}
		}
	}
	return found
}

// submodulesOf lists the folders that a worktree's .gitmodules names, at any depth.
func submodulesOf(root string) (dirs []string) {
	file := filepath.Join(root, ".gitmodules")
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsFile {
		return nil
	}
	text, _ := os.ReadFile(file)
	for line := range strings.Lines(string(text)) {
		key, value, _ := strings.Cut(line, "=")
		name := strings.Trim(strings.TrimSpace(value), `"`)
		if dir := filepath.Join(root, name); strings.TrimSpace(key) == "path" && filepath.IsLocal(name) && dir != root && !isLink(dir) {
			dirs = append(append(dirs, dir), submodulesOf(dir)...)
		}
	}
	return dirs
}

// gitConfig is git's configuration for one worktree, as it was last read.
type gitConfig struct {
	values map[string][]string
	// files lists every file that it does or could come from, and infos how each was.
	files []string
	infos []os.FileInfo
}

// configs holds a *gitConfig for each worktree and home folder.
var configs sync.Map

func (s *Site) readGitConfig(ctx context.Context) (*gitConfig, error) {
	key := [2]string{s.Repo.Root, s.home}
	if kept, ok := configs.Load(key); ok && kept.(*gitConfig).isCurrent() {
		return kept.(*gitConfig), nil
	}
	c := &gitConfig{values: map[string][]string{}}
	for _, file := range s.locateAll([]string{"~/.gitconfig", "~/.config/git/config", "$XDG_CONFIG_HOME/git/config", "$GIT_CONFIG_GLOBAL"}) {
		c.watch(file)
	}
	c.watch(filepath.Join(s.Repo.CommonDir, "config"))
	c.watch(filepath.Join(s.Repo.GitDir, "config.worktree"))
	list := git.AsUser(ctx, s.Repo.Root, "config", "--list", "--show-origin", "-z")
	list.Env = append(list.Env, "HOME="+s.home)
	out, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("read git's configuration, which a plan must protect: %w\nnext: git config --list", err)
	}
	for records := git.Records(out); len(records) >= 2; records = records[2:] {
		key, value, _ := strings.Cut(records[1], "\n")
		c.values[key] = append(c.values[key], value)
		origin, inFile := strings.CutPrefix(records[0], "file:")
		if !inFile {
			continue
		}
		origin = from(s.Repo.Root, origin)
		c.watch(origin)
		if isInclude := strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"); isInclude && strings.HasPrefix(value, "~/") {
			c.watch(s.absolute(value))
		} else if isInclude {
			c.watch(from(filepath.Dir(origin), value))
		}
	}
	configs.Store(key, c)
	return c, nil
}

func (c *gitConfig) watch(file string) {
	if !slices.Contains(c.files, file) {
		info, _ := os.Stat(file) // nil stands for an absent file
		c.files, c.infos = append(c.files, file), append(c.infos, info)
	}
}

// isCurrent can rely on a file's identity, because git replaces a file to change it.
func (c *gitConfig) isCurrent() bool {
	for i, file := range c.files {
		if info, _ := os.Stat(file); !unchanged(c.infos[i], info) {
			return false
		}
	}
	return true
}

func (c *gitConfig) last(key string) string {
	if values := c.values[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// GitSetting returns the value of a key whose section and name are in lower case.
func (s *Site) GitSetting(key string) string { return s.config.last(key) }

// Git returns what the plan's policies need of git's configuration.
func (s *Site) Git() Git {
	isOn := func(key string) bool {
		return s.config.values[key] != nil && !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(s.config.last(key)))
	}
	return Git{
		Signs: isOn("commit.gpgsign") || isOn("tag.gpgsign"),
		Husky: strings.HasPrefix(s.config.last("core.hookspath"), ".husky"),
	}
}

// trackedEntries lists the top-level files and folders that hold anything tracked.
func (s *Site) trackedEntries(ctx context.Context) ([]string, error) {
	out, err := git.Git{Root: s.Repo.Root}.Run(ctx, nil, "ls-files", "-z")
	var names []string
	for _, file := range git.Records(out) {
		top, _, _ := strings.Cut(file, "/")
		names = append(names, top)
	}
	return s.under(s.Repo.Root, slices.Compact(names)), err
}

// ignoredEntries lists the files and folders that git ignores, which a build may write again.
func (s *Site) ignoredEntries(ctx context.Context) ([]string, error) {
	out, err := git.Git{Root: s.Repo.Root}.Run(ctx, nil, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	names := slices.DeleteFunc(git.Records(out), func(name string) bool {
		return places.KindInRepository(strings.TrimSuffix(name, "/"))&(places.Output|places.Leftover) == 0
	})
	return s.under(s.Repo.Root, names), err
}

// SettingOf returns a key's value in a submodule's own configuration.
func (*Site) SettingOf(repo tree.Repo, key string) string {
	value, _ := git.Git{Root: repo.Root}.Lookup(context.Background(), "config", "--get", key) // with none, it is unset
	return value
}
