package plan

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/engine/internal/effects/places"
	"github.com/universal-agent-harness/uah/internal/git"
)

const (
	// maxNeighbours is how many folders of the home folder, and how many beside the worktree, are looked into.
	maxNeighbours = 100
	// maxSettingsFile is far more than a package manager's settings take.
	maxSettingsFile = 1 << 20
)

// secretFiles lists the secrets that exist: the user's, the machine's, and those in and beside the worktree.
func (s *Site) secretFiles(ctx context.Context) []string {
	var found []string
	for _, pattern := range places.Patterns(places.Secret) {
		// Landlock keeps other processes' folders under /proc closed.
		if strings.HasPrefix(pattern, "~/") || filepath.IsAbs(pattern) && !strings.HasPrefix(pattern, "/proc/") {
			found = append(found, s.locate(pattern)...)
		}
	}
	found = append(found, s.fixedGroup("credentials by variable")...)
	for _, dir := range s.neighbours() {
		found = append(found, listingOf(dir).secretsIn(dir, dir == s.home)...)
	}
	settings := s.fixedGroup("settings that may hold credentials")
	found = slices.DeleteFunc(found, func(path string) bool { return slices.Contains(settings, path) })
	found = append(found, slices.DeleteFunc(settings, func(file string) bool { return !holdsCredential(file) })...)
	for _, root := range s.Roots {
		found = append(found, indexOf(root).matching(secretNames)...)
	}
	return slices.DeleteFunc(found, func(path string) bool {
		if root := s.rootOf(path); root != "" {
			return isInHistory(ctx, root, path)
		}
		return !s.exists(path)
	})
}

func (s *Site) rootOf(path string) string {
	for _, root := range s.Roots {
		if within(path, root) && (!within(path, s.home) || !within(s.home, root)) {
			return root
		}
	}
	return ""
}

// neighbours lists the folders whose top level is searched for secrets: the home folder, those in it,
// and the other projects beside the worktree.
func (s *Site) neighbours() []string {
	dirs := []string{s.home}
	parents := []string{s.home}
	if parent := filepath.Dir(s.Repo.Root); within(parent, s.places.Home) && parent != s.places.Home {
		dirs, parents = append(dirs, parent), append(parents, parent)
	}
	for _, parent := range parents {
		inside := listed(parent, os.DirEntry.IsDir)
		dirs = append(dirs, inside[:min(len(inside), maxNeighbours)]...)
	}
	if s.Repo.GitDir != s.Repo.CommonDir && filepath.Base(s.Repo.CommonDir) == ".git" {
		dirs = append(dirs, filepath.Dir(s.Repo.CommonDir))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir != s.home && slices.Contains(s.Roots, dir) })
}

// secretsIn lists the entries that are secret by name. Only in the home folder is a whole folder taken for one,
// since a project may have source in a folder called "credentials".
func (l *listing) secretsIn(dir string, isHome bool) []string {
	l.secretsOnce.Do(func() {
		for _, entry := range l.entries {
			if (isHome || !entry.IsDir()) && places.IsSecretName(entry.Name()) {
				l.secrets = append(l.secrets, filepath.Join(dir, entry.Name()))
			}
		}
	})
	return l.secrets
}

// credentialSetting matches a credential that is written out, rather than taken from a variable.
var credentialSetting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)(_auth|token|password|passphrase|secret|key|authident)"?\s*(=|:|>|value=)\s*"?[^\s"$<]|://[^/\s:@]+:[^/\s@$][^/\s@]*@|^BUNDLE_\S+__\S+: "?\S+:[^/]`)
})

func holdsCredential(file string) bool {
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Size() > maxSettingsFile {
		return true
	}
	text, err := os.ReadFile(file)
	return err != nil || credentialSetting().Match(text)
}

// history holds a *lookup for each file that git was asked about.
var history sync.Map

type lookup struct {
	file, index os.FileInfo
	held        bool
}

// isInHistory reports whether git holds exactly this file's content, or there is no file to hide.
// Any command can then read it from git, and hiding it would only break "git add".
// That the index lists the name would prove nothing, since a script can write the index.
func isInHistory(ctx context.Context, root, path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return err != nil || !info.IsDir() || isLink(path)
	}
	gitIndex, _ := os.Stat(filepath.Join(root, ".git", "index")) // a commit changes it
	if kept, ok := history.Load(path); ok {
		if was := kept.(*lookup); unchanged(was.file, info) && (was.held || unchanged(was.index, gitIndex)) {
			return was.held
		}
	}
	g := git.Git{Root: root}
	id, err := g.Line(ctx, "hash-object", "--no-filters", "--", path)
	if err == nil {
		// In a partial clone, git would otherwise ask the remote for it.
		g = git.Git{Root: filepath.Dir(path), Env: []string{"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none"}}
		_, err = g.Line(ctx, "cat-file", "-e", id)
	}
	if ctx.Err() == nil {
		history.Store(path, &lookup{file: info, index: gitIndex, held: err == nil})
	}
	return err == nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// programSettings lists the folders under ~/.config but for those of build tools.
func (s *Site) programSettings() (found []string) {
	for _, dir := range s.settingsFolders() {
		found = append(found, listed(dir, func(entry os.DirEntry) bool {
			return !slices.Contains(fixed()["tools' settings"], entry.Name())
		})...)
	}
	return found
}

func (s *Site) settingsFolders() []string {
	return slices.Compact(s.locateAll([]string{"~/.config", "$XDG_CONFIG_HOME"}))
}
