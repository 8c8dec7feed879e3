//go:build unix

package undo

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// So few names that files, folders and links keep taking each other's places.
var anyPath = rapid.Map(
	rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "src", "app.py", "sp ace", "ü"}), 1, 3),
	func(parts []string) Path { return Path(strings.Join(parts, "/")) })

// clearWay makes the folders that lead to a path real ones.
func (f *fixture) clearWay(name Path) string {
	for _, folder := range name.folders() {
		dir := f.inWorktree(string(folder))
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			must(f.t, os.RemoveAll(dir))
			must(f.t, os.Mkdir(dir, 0o755))
		}
	}
	return f.inWorktree(string(name))
}

func (f *fixture) changeAtRandom(t *rapid.T) {
	file := f.clearWay(anyPath.Draw(t, "path"))
	info, missing := os.Lstat(file)
	switch rapid.SampledFrom([]string{"write", "write", "remove", "chmod", "link", "folder", "move", "git"}).Draw(t, "how") {
	case "write":
		if missing == nil && (!info.Mode().IsRegular() || info.Mode()&0o200 == 0) {
			must(t, os.RemoveAll(file))
		}
		must(t, os.WriteFile(file, rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "content"), 0o644))
	case "chmod":
		if mode := fs.FileMode(rapid.IntRange(0, 0o777).Draw(t, "mode")); missing == nil && info.IsDir() {
			must(t, os.Chmod(file, mode|0o700))
		} else if missing == nil && info.Mode().IsRegular() {
			must(t, os.Chmod(file, mode|0o400))
		}
	case "move":
		_ = os.Rename(file, f.clearWay(anyPath.Draw(t, "to"))) // many cannot be done
	case "git":
		f.sh(rapid.SampledFrom([]string{
			"git add -A", "git add -A && git commit -q --allow-empty -m Work", "git reset -q --hard", "git clean -dfq",
			"git checkout -q --detach", "git checkout -qb at-" + rapid.StringMatching("[a-z]{12}").Draw(t, "branch") + " || true",
		}).Draw(t, "command"))
	case "link":
		must(t, os.RemoveAll(file))
		must(t, os.Symlink(string(anyPath.Draw(t, "target")), file))
	case "folder":
		must(t, os.RemoveAll(file))
		must(t, os.Mkdir(file, 0o750))
	case "remove":
		must(t, os.RemoveAll(file))
	}
}

func (f *fixture) callAtRandom(t *rapid.T) (call Call) {
	name := anyPath.Draw(t, "edited")
	if st, _ := f.stampInside(name); rapid.Bool().Draw(t, "is edit") && st.mode.IsRegular() && st.mode&0o200 != 0 {
		call = f.begin(Edit, name)
		must(t, os.WriteFile(f.inWorktree(string(name)), rapid.SliceOfN(rapid.Byte(), 0, 3).Draw(t, "content"), 0o644))
	} else {
		call = f.begin(Script)
		for range rapid.IntRange(1, 5).Draw(t, "changes") {
			f.changeAtRandom(t)
		}
	}
	if rapid.IntRange(0, 3).Draw(t, "reported") > 0 {
		f.finish(call)
	}
	return call
}

// Whatever the calls do, undoing from any one of them gives back every byte, mode, link, index entry
// and HEAD, keeps what a person wrote in between, and can itself be undone.
// For a longer run: go test ./engine/internal/undo -run Random -rapid.checks 5000 -rapid.seed 0
func TestRandomChangesAreUndoneExactly(t *testing.T) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40"} {
		if !given[name] {
			must(t, flag.Set(name, value))
		}
	}
	top := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		dir, err := os.MkdirTemp(top, "")
		must(t, err)
		defer os.RemoveAll(dir)
		f := newFixture(t, dir, startFiles)
		for range rapid.IntRange(0, 6).Draw(t, "changes before the session") {
			f.changeAtRandom(t)
		}
		before := map[string]map[string]string{}
		for range rapid.IntRange(1, 5).Draw(t, "calls") {
			state := f.state()
			before[f.callAtRandom(t).RuntimeID] = state
		}
		must(t, f.Settle(t.Context(), f.session))
		must(t, os.WriteFile(filepath.Join(f.Repo.Root, "person.txt"), []byte("mine"), 0o644))
		last := f.state()
		points, err := f.list(t.Context(), "")
		must(t, err)
		if len(points) == 0 {
			first := before["call-1"]
			first["person.txt"] = last["person.txt"]
			f.same(last, first)
			return
		}
		point := rapid.SampledFrom(points).Draw(t, "point")
		plan := f.undo(Request{From: point.ID})
		f.left(plan, nil)
		want := before[point.RuntimeID]
		want["person.txt"] = last["person.txt"]
		f.same(f.state(), want)
		if len(plan.Steps) > 0 {
			f.left(f.undo(Request{}), nil)
			f.same(f.state(), last)
		}
	})
}
