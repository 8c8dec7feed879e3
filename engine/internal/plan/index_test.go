package plan

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The index must agree with a fresh walk after any changes, whether or not the kernel tells it of them.
func TestTheIndexFollowsTheWorktree(t *testing.T) {
	for _, watched := range []bool{true, false} {
		root, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
		somePath := func() string {
			path := root
			for range 1 + random.IntN(3) {
				path = filepath.Join(path, []string{"a", "b", "c"}[random.IntN(3)])
			}
			return path
		}
		x := &index{root: root}
		if x.expect([]string{secretNames}); !watched {
			x.watcher.close()
			x.watcher = nil
		}
		seen := 0
		for step := range 300 {
			for range 1 + random.IntN(3) {
				// Some of these fail, as a move into itself does.
				switch dir := somePath(); random.IntN(5) {
				case 0:
					_ = os.RemoveAll(dir)
				case 1:
					_ = os.Rename(dir, somePath())
				case 2:
					_ = os.Remove(filepath.Join(dir, ".env"))
				default:
					_ = os.MkdirAll(dir, 0o755)
					_ = os.WriteFile(filepath.Join(dir, ".env"), nil, 0o644)
				}
			}
			want := walkFor(root, ".env")
			if got := x.matching(secretNames); !slices.Equal(got, want) {
				t.Fatalf("watched %v, step %d: got %v, want %v", watched, step, got, want)
			}
			seen += len(want)
		}
		if x.watcher.close(); seen == 0 {
			t.Error("no step left a secret to find")
		}
	}
}

func walkFor(root, name string) (found []string) {
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if entry.Name() == name {
			found = append(found, path)
		}
		return nil
	})
	slices.Sort(found)
	return found
}

func TestTheIndexPassesOverDependenciesAndBuildOutput(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"app/.env", "app/.env.example", "node_modules/x/.env", "build/test.key", "build/a.snap", "credentials/main.go"} {
		file := filepath.Join(root, name)
		if os.MkdirAll(filepath.Dir(file), 0o755) != nil || os.WriteFile(file, nil, 0o644) != nil {
			t.Fatal(name)
		}
	}
	x := &index{root: root}
	got := slices.Concat(x.matching(secretNames), x.matching("**/*.snap"))
	if x.watcher.close(); strings.ReplaceAll(filepath.ToSlash(strings.Join(got, " ")), filepath.ToSlash(root), "") != "/app/.env /build/a.snap" {
		t.Errorf("got %v", got)
	}
}
