package workcopy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// mirrorRepository gives a copy what builds ask git for: the same commits, refs and index. It borrows the objects.
func mirrorRepository(ctx context.Context, from, to string) error {
	repo, err := tree.Find(from)
	if err != nil || repo.Root != from {
		return nil //nolint:nilerr // A submodule with a broken .git is just as broken in the copy.
	}
	original := git.Git{Root: from, Env: []string{git.Offline}}
	refs, err := original.Line(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	if err != nil {
		return err
	}
	head, err := original.Lookup(ctx, "symbolic-ref", "--quiet", "HEAD")
	if head != "" {
		head = "ref: " + head
	} else if err == nil {
		head, err = original.Line(ctx, "rev-parse", "HEAD")
	}
	if err != nil {
		return err
	}
	config, err := plainConfig(ctx, original)
	if err != nil {
		return err
	}
	dir := filepath.Join(to, ".git")
	for _, folder := range []string{"objects/info", "refs", "info"} {
		err = errors.Join(err, os.MkdirAll(filepath.Join(dir, folder), 0o755))
	}
	written := map[string]string{"HEAD": head, "config": config, "packed-refs": refs, "objects/info/alternates": filepath.Join(repo.CommonDir, "objects")}
	for name, text := range written {
		if text != "" {
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text+"\n"), 0o644))
		}
	}
	copied := map[string]string{"index": repo.GitDir, "info/sparse-checkout": repo.GitDir, "shallow": repo.CommonDir, "info/exclude": repo.CommonDir}
	shared, _ := fs.Glob(os.DirFS(repo.GitDir), "sharedindex.*") // The pattern is well formed.
	for _, name := range shared {
		copied[name] = repo.GitDir
	}
	for name, folder := range copied {
		err = errors.Join(err, copyFile(filepath.Join(folder, name), filepath.Join(dir, name), Duplicate))
	}
	return err
}

var userInfo = regexp.MustCompile(`(?i)(https?://)[^/@\s]+@`)

// plainConfig keeps the settings without which git would misread the copy, and the origin's address without its credentials.
func plainConfig(ctx context.Context, original git.Git) (string, error) {
	const kept = `^(extensions\.objectformat|core\.(autocrlf|eol|filemode|symlinks|ignorecase|sparsecheckout)|remote\.origin\.url)$`
	listed, err := original.Lookup(ctx, "config", "--get-regexp", kept)
	config := "[core]\n\trepositoryformatversion = 1"
	for line := range strings.Lines(listed) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		section, name, _ := strings.Cut(key, ".")
		if subsection, rest, ok := strings.Cut(name, "."); ok {
			section, name = fmt.Sprintf("%s %q", section, subsection), rest
		}
		config += fmt.Sprintf("\n[%s]\n\t%s = %q", section, name, userInfo.ReplaceAllString(value, "$1"))
	}
	return config, err
}

// Credentials lists the files of git's configuration that hold a credential, as a CI system's checkout leaves them.
// own is true if the repository's configuration is among them or includes one: git cannot work here once that is hidden.
func Credentials(ctx context.Context, repo tree.Repo, files []tree.File) (holders []string, own bool, err error) {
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
	for _, root := range roots {
		out, err := git.Git{Root: root}.Run(ctx, nil, "config", "--list", "-z", "--show-scope", "--show-origin")
		if err != nil {
			return nil, false, err
		}
		for entry := range slices.Chunk(git.Records(out), 3) {
			file, isFile := strings.CutPrefix(entry[1], "file:")
			// Git refuses to start at all if it cannot read the system's file.
			if !isFile || entry[0] == "system" || !holdsCredential(entry[2]) {
				continue
			}
			if !filepath.IsAbs(file) {
				file = filepath.Join(root, file)
			}
			holders, own = append(holders, file), own || entry[0] != "global"
		}
	}
	if own {
		holders = append(holders, submoduleConfigs(repo)...)
	}
	slices.Sort(holders)
	return slices.Compact(holders), own, nil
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

var passwordInURL = regexp.MustCompile(`://[^/@\s:]*:[^/@\s]+@`)

// holdsCredential judges a setting, given as its key and its value on separate lines.
func holdsCredential(setting string) bool {
	key, _, _ := strings.Cut(setting, "\n")
	_, found := secrets.Redact(setting)
	return strings.HasSuffix(key, ".extraheader") || passwordInURL.MatchString(setting) ||
		slices.ContainsFunc(found, func(match secrets.Match) bool { return match.Certain })
}
