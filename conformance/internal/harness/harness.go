// Package harness runs black-box cases against freshly built binaries.
package harness

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Root is the repository's root.
func Root() string { return root }

// root is found before any test changes folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Shared is the folder of public test data beside the repository, or "" if there is none.
func Shared() string {
	dir := filepath.Join(Root(), "..", "shared", "data")
	if _, err := os.Stat(dir); err != nil {
		return ""
	}
	return dir
}

// Bin builds uah and uah-hook, once, and returns their folder.
var Bin = sync.OnceValues(func() (string, error) {
	// go test reuses a result until a file that the test looked at changes.
	for _, dir := range []string{"cmd", "engine", "gates", "evidence", "policies", "cue", "plugins", "internal"} {
		_ = filepath.WalkDir(filepath.Join(Root(), dir), func(path string, _ fs.DirEntry, _ error) error {
			_, _ = os.Stat(path)
			return nil
		})
	}
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", "bin/", "./cmd/...")
	build.Dir = Root()
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build uah: %w\n%s", err, out)
	}
	return filepath.Join(Root(), "bin"), nil
})

// Env returns a whole environment in which uah is installed for a new user who lives under dir.
func Env(dir string) ([]string, error) {
	bin, err := Bin()
	if err != nil {
		return nil, err
	}
	caches, err := goCaches()
	if err != nil {
		return nil, err
	}
	home, temp := filepath.Join(dir, "home"), filepath.Join(dir, "tmp")
	for _, folder := range []string{home, temp} {
		if err := os.MkdirAll(folder, 0o700); err != nil {
			return nil, err
		}
	}
	return append([]string{
		"PATH=" + bin + string(os.PathListSeparator) + os.Getenv("PATH"),
		"HOME=" + home, "TMPDIR=" + temp, "ROOT=" + Root(), "SHARED=" + Shared(),
		// Cases share one compile cache, which saves each of them seconds.
		"XDG_CACHE_HOME=" + filepath.Join(bin, ".cache"),
		"GIT_CONFIG_NOSYSTEM=1", "GOTOOLCHAIN=local", "GOTELEMETRY=off", "GORACE=" + os.Getenv("GORACE"),
		// With the same flags, a case that builds finds the packages already compiled.
		"GOFLAGS=-buildvcs=false " + os.Getenv("GOFLAGS"), "CGO_ENABLED=" + os.Getenv("CGO_ENABLED"),
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}, caches...), nil
}

var goCaches = sync.OnceValues(func() ([]string, error) {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	build, modules, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return []string{"GOCACHE=" + build, "GOMODCACHE=" + modules}, err
})

// Run runs each .txtar file in each folder below dir as a subtest.
func Run(t *testing.T, dir string) {
	areas, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(area.Name(), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 filepath.Join(dir, area.Name()),
				Cmds:                commands,
				RequireExplicitExec: true,
				UpdateScripts:       os.Getenv("UPDATE") != "",
				Setup:               setup,
			})
		})
	}
}

// setup keeps the user's folders outside the case's own, so that the case can be a repository.
func setup(env *testscript.Env) error {
	dir, err := os.MkdirTemp("", "uah-user")
	if err != nil {
		return err
	}
	env.Defer(func() { os.RemoveAll(dir) })
	env.Values[testKey{}] = env.T()
	vars, err := Env(dir)
	for _, v := range vars {
		name, value, _ := strings.Cut(v, "=")
		env.Setenv(name, value)
	}
	return err
}
