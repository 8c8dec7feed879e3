package tree

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/internal/git"
)

type largeFixture struct {
	*testing.T
	repo Repo
}

func newLargeFixture(t *testing.T, initFlags ...string) largeFixture {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	f := largeFixture{t, Repo{Root: t.TempDir()}}
	f.git(append([]string{"init", "-q"}, initFlags...)...)
	var err error
	f.repo, err = Find(f.repo.Root)
	f.check(err)
	return f
}

func (f largeFixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f largeFixture) git(args ...string) string {
	f.Helper()
	out, err := git.AsUser(f.Context(), f.repo.Root, append([]string{"-c", "core.compression=0"}, args...)...).Output()
	f.check(err)
	return strings.TrimSpace(string(out))
}

func (f largeFixture) fill(name, line string, mode os.FileMode) {
	f.check(os.WriteFile(filepath.Join(f.repo.Root, name), bytes.Repeat([]byte(line), largeFile/len(line)+1), mode))
}

func (f largeFixture) id() string {
	f.Helper()
	id, err := f.repo.ID(f.Context())
	f.check(err)
	return id
}

func TestLargeFilesGetTheIDsThatGitGives(t *testing.T) {
	for name, c := range map[string]struct{ attributes, setting, format string }{
		"plain":      {"", "core.autocrlf=false", "sha1"},
		"sha256":     {"", "core.fileMode=false", "sha256"},
		"autocrlf":   {"", "core.autocrlf=input", "sha1"},
		"attributes": {"* text=auto\nunix ident\n", "core.autocrlf=false", "sha1"},
		"forced":     {"* eol=lf\n", "core.autocrlf=false", "sha1"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newLargeFixture(t, "--object-format="+c.format)
			key, value, _ := strings.Cut(c.setting, "=")
			f.git("config", key, value)
			f.check(os.WriteFile(filepath.Join(f.repo.Root, ".gitattributes"), []byte(c.attributes), 0o644))
			f.fill("unix", "$Id: 1 $"+strings.Repeat("x", 1000)+"\n", 0o755)
			f.fill("windows", "a line of some length\r\n", 0o644)
			f.fill("binary", "some bytes \x00 and more\r\n", 0o644)
			read, remembered := f.id(), f.id()
			f.git("add", "-A")
			if want := f.git("write-tree"); read != want || remembered != want {
				t.Errorf("the tree is %s and then %s, and git's is %s", read, remembered, want)
			}
		})
	}
}

func TestALargeFileIsReadAgainOnlyWhenItChanges(t *testing.T) {
	f := newLargeFixture(t)
	file := filepath.Join(f.repo.Root, "data")
	f.fill("data", "one\n", 0o644)
	before := f.id()
	known := f.repo.loadLargeHashes()
	hash := known["data"]
	if hash.Stamp == "" {
		t.Skip("this file system's times cannot vouch for a file")
	}
	hash.Blob = strings.Repeat("1", len(hash.Blob))
	f.repo.keepLargeHashes(map[string]largeHash{"data": hash})
	if f.id() == before {
		t.Error("an unchanged file was read again")
	}
	f.repo.keepLargeHashes(known)

	info, err := os.Stat(file)
	f.check(err)
	f.fill("data", "two\n", 0o644)
	f.check(os.Chtimes(file, info.ModTime(), info.ModTime()))
	if f.id() == before {
		t.Error("a change that kept the size and the time passed unseen")
	}
}
