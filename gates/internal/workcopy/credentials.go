package workcopy

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// Credentials is where git's configuration holds a credential, as a CI system's checkout leaves it.
type Credentials struct {
	Files []string
	// InRepository is true if the repository's own configuration is among the files, or includes one.
	// Git cannot work in the worktree once that is hidden.
	InRepository bool
	// UserConfig is the user's configuration without its credentials, if that holds any.
	UserConfig string
}

// FindCredentials passes over the files that are granted to commands.
func FindCredentials(ctx context.Context, repo tree.Repo, files []tree.File, granted func(file string) bool) (Credentials, error) {
	roots := []string{repo.Root}
	for _, file := range files {
		root := filepath.Join(repo.Root, file.Path)
		if !file.Submodule() || file.Untracked {
			continue
		}
		if inner, err := tree.Find(root); err == nil && inner.Root == root {
			roots = append(roots, root)
		}
	}
	var found Credentials
	for _, root := range roots {
		out, err := git.Git{Root: root}.Run(ctx, nil, "config", "--list", "-z", "--show-scope", "--show-origin")
		if err != nil {
			return Credentials{}, err
		}
		found.add(root, git.Records(out), granted)
	}
	if found.InRepository {
		found.Files = append(found.Files, submoduleConfigs(repo)...)
	}
	slices.Sort(found.Files)
	found.Files = slices.Compact(found.Files)
	return found, nil
}

// add reads one repository's settings: for each a scope, an origin, and its key and value on separate lines.
func (c *Credentials) add(root string, settings []string, granted func(file string) bool) {
	userConfig, inUserConfig := "# The user's settings, without their credentials.", false
	for entry := range slices.Chunk(settings, 3) {
		scope, setting := entry[0], entry[2]
		file, isFile := strings.CutPrefix(entry[1], "file:")
		if !filepath.IsAbs(file) {
			file = filepath.Join(root, file)
		}
		key, value, hasValue := strings.Cut(setting, "\n")
		if !hasValue {
			value = "true"
		}
		switch {
		case !isFile || scope == "system":
		case holdsCredential(setting) && !granted(file):
			c.Files = append(c.Files, file)
			inUserConfig, c.InRepository = inUserConfig || scope == "global", c.InRepository || scope != "global"
		case scope == "global" && !strings.HasPrefix(key, "include"):
			userConfig += configLines(key, value)
		}
	}
	if inUserConfig && c.UserConfig == "" {
		c.UserConfig = userConfig + "\n"
	}
}

// submoduleConfigs lists the configuration of every submodule, however deep, since a checkout writes its token into each.
func submoduleConfigs(repo tree.Repo) []string {
	var files []string
	// A repository without submodules has no such folder.
	_ = filepath.WalkDir(filepath.Join(repo.GitDir, "modules"), func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if _, notRepository := os.Lstat(filepath.Join(filepath.Dir(name), "HEAD")); notRepository != nil {
			return nil //nolint:nilerr // It is a folder on the way to a submodule.
		}
		if entry.Name() == "config" {
			files = append(files, name)
		} else if entry.IsDir() && entry.Name() != "modules" {
			return fs.SkipDir
		}
		return nil
	})
	return files
}

var passwordInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/@\s:]*:[^/@\s]+@`) })

// holdsCredential judges a setting, given as its key and its value on separate lines.
func holdsCredential(setting string) bool {
	key, _, _ := strings.Cut(setting, "\n")
	_, found := secrets.Redact(setting)
	return strings.HasSuffix(key, ".extraheader") || passwordInURL().MatchString(setting) ||
		slices.ContainsFunc(found, func(match secrets.Match) bool { return match.Certain })
}
