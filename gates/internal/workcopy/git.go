package workcopy

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/internal/git"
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

var userInfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(https?://)[^/@\s]+@`) })

// plainConfig keeps the settings without which git would misread the copy, and the origin's address without its credentials.
func plainConfig(ctx context.Context, original git.Git) (string, error) {
	const kept = `^(extensions\.objectformat|core\.(autocrlf|eol|filemode|symlinks|ignorecase|sparsecheckout)|remote\.origin\.url)$`
	listed, err := original.Lookup(ctx, "config", "--get-regexp", kept)
	var config strings.Builder
	config.WriteString("[core]\n\trepositoryformatversion = 1")
	for line := range strings.Lines(listed) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		config.WriteString(configLines(key, userInfo().ReplaceAllString(value, "$1")))
	}
	return config.String(), err
}

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// configLines writes one setting in the syntax of git's configuration, after a line break.
func configLines(key, value string) string {
	section, name, _ := strings.Cut(key, ".")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		section, name = fmt.Sprintf(`%s "%s"`, section, configEscaper.Replace(name[:dot])), name[dot+1:]
	}
	return fmt.Sprintf("\n[%s]\n\t%s = \"%s\"", section, name, configEscaper.Replace(value))
}
