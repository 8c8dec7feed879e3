//go:build unix

package undo

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// tester is a *testing.T or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(string, ...any)
	Context() context.Context
}

// fixture is a real repository, and a session that works in it.
type fixture struct {
	Store
	t       tester
	session Session
	calls   *int
}

const startFiles = `mkdir -p src docs && echo app > src/app.py && echo lib > src/lib.py && echo guide > docs/guide.md &&
printf '*.local\nbuild/\n.env\n' > .gitignore && git add -A && git commit -qm Start`

func newFixture(t tester, dir, setup string) *fixture {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	must(t, err)
	f := &fixture{t: t, session: Session{"robot", "one"}, calls: new(int)}
	f.Store = Store{Repo: tree.Repo{Root: filepath.Join(dir, "repo")}, Dir: filepath.Join(dir, "uah", "snapshots", "id")}.With(cue.Profile{})
	must(t, os.Mkdir(f.Repo.Root, 0o755))
	f.sh("git init -qb main --template= && " + setup)
	f.Repo, err = tree.Find(f.Repo.Root)
	must(t, err)
	return f
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// as returns the same repository, with another session in it.
func (f fixture) as(id string) *fixture {
	f.session.ID = id
	return &f
}

// sh runs a line outside any call, as a person would.
func (f *fixture) sh(line string) string {
	f.t.Helper()
	cmd := exec.Command("sh", "-ec", line)
	cmd.Dir = f.Repo.Root
	cmd.Env = append(tree.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com")
	out, err := cmd.CombinedOutput()
	if err != nil {
		f.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (f *fixture) begin(reach Reach, writes ...Path) Call {
	f.t.Helper()
	*f.calls++
	call := Call{Session: f.session, RuntimeID: fmt.Sprint("call-", *f.calls), Tool: "shell"}
	_, err := f.Begin(f.t.Context(), Intent{Call: call, Reach: reach, Writes: writes})
	must(f.t, err)
	return call
}

func (f *fixture) finish(call Call) {
	f.t.Helper()
	must(f.t, f.Finish(f.t.Context(), call))
}

// script runs a line as a whole call, and returns the call's id.
func (f *fixture) script(line string) string {
	f.t.Helper()
	call := f.begin(Script)
	f.sh(line)
	f.finish(call)
	return call.RuntimeID
}

func (f *fixture) edit(name Path, content string) string {
	f.t.Helper()
	call := f.begin(Edit, name)
	file := f.inWorktree(string(name))
	must(f.t, os.MkdirAll(filepath.Dir(file), 0o755))
	must(f.t, os.WriteFile(file, []byte(content+"\n"), 0o644))
	f.finish(call)
	return call.RuntimeID
}

func (f *fixture) undo(request Request) *Plan {
	f.t.Helper()
	plan, err := f.Plan(f.t.Context(), request)
	must(f.t, err)
	must(f.t, f.Apply(f.t.Context(), plan))
	return plan
}

// files describes every byte and mode of the worktree, without any of this package's code.
func (f *fixture) files() map[string]string {
	f.t.Helper()
	files := map[string]string{}
	must(f.t, filepath.WalkDir(f.Repo.Root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name == f.Repo.GitDir {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(name)
		if info.Mode().IsRegular() {
			data, _ := os.ReadFile(name)
			content = string(data)
		}
		files[strings.TrimPrefix(name, f.Repo.Root+"/")] = fmt.Sprintf("%s %q", info.Mode(), content)
		return nil
	}))
	return files
}

// state is the files, the index and what is checked out.
func (f *fixture) state() map[string]string {
	state := f.files()
	state["(git)"] = f.sh("git ls-files --stage -t; cat .git/HEAD; git rev-parse -q --verify HEAD || true")
	return state
}

func (f *fixture) same(got, want map[string]string) {
	f.t.Helper()
	var differences []string
	all := maps.Clone(got)
	maps.Copy(all, want)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differences = append(differences, fmt.Sprintf("%q is %.300s, want %.300s", name, got[name], want[name]))
		}
	}
	if len(differences) > 0 {
		f.t.Fatalf("%s", strings.Join(differences, "\n"))
	}
}

func (f *fixture) prints(line, want string) {
	f.t.Helper()
	if got := f.sh(line); got != want {
		f.t.Fatalf("%s printed %q, want %q", line, got, want)
	}
}

// left checks which paths a plan left, and a part of each reason.
func (f *fixture) left(plan *Plan, want map[Path]string) {
	f.t.Helper()
	for _, left := range plan.Left {
		if why, ok := want[left.Path]; !ok || !strings.Contains(left.Why, why) {
			f.t.Fatalf("left %s because %s; want %q", left.Path, left.Why, want)
		}
	}
	if len(plan.Left) < len(want) {
		f.t.Fatalf("left %v, want %q", plan.Left, want)
	}
}

// stores reports whether any file of the store holds the text.
func (f *fixture) stores(text string) (found bool) {
	must(f.t, filepath.WalkDir(f.Dir, func(name string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(name)
		found = found || strings.Contains(string(content), text)
		return err
	}))
	return found
}
