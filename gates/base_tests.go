package gates

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/basetests"
)

// testChange is what a change does to the tests.
type testChange struct {
	// base is the commit whose tests are run.
	base string
	// before and after hold each changed file. mixed holds those of them that the base's tests need otherwise than after.
	before, after, mixed basetests.Files
	roles                map[string]basetests.Role
	// projects are the base's test commands that the change could hide a test from.
	projects []testProject
}

// testProject is one of the base's test commands.
type testProject struct {
	planned
	// now is its counterpart in the change. It has no command if the change has none.
	now planned
	// touched lists the changed files of its tests.
	touched []string
}

// findTestChange starts no process if the names of the changed files show that no test is among them.
func (c *check) findTestChange(ctx context.Context) (*testChange, error) {
	t := &testChange{base: c.base, mixed: basetests.Files{}, roles: map[string]basetests.Role{}}
	changes, err := c.changes, error(nil)
	if c.Base == "" && c.Since != "" {
		t.base = c.Since
		changes, err = c.snapshot.Changes(ctx, t.base)
	}
	scripts := c.testScripts(ctx)
	mayMatter := func(change tree.Change) bool { return basetests.MayMatter(change.Path) || scripts[change.Path] }
	if err != nil || t.base == "" || c.Staged || !slices.ContainsFunc(changes, mayMatter) {
		return t, err
	}
	baseFiles, err := c.repo.Files(ctx, t.base)
	if err != nil {
		return t, err
	}
	if t.before, err = c.readChanged(ctx, changes, baseFiles); err != nil {
		return t, err
	}
	if t.after, err = c.readChanged(ctx, changes, c.snapshot.Files); err != nil {
		return t, err
	}
	for name, before := range t.before {
		restored, role := basetests.Restore(name, before, t.after[name])
		if role == basetests.Code && scripts[name] {
			restored, role = before, basetests.Setting
		}
		if role != basetests.Code {
			t.mixed[name], t.roles[name] = restored, role
		}
	}
	if len(t.mixed) > 0 {
		t.projects = c.testProjects(ctx, t, baseFiles)
	}
	return t, nil
}

// testGates names the profile's gates that run tests. One that only reads reports has nothing to run again.
func (c *check) testGates() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Profile.Gates)), func(name string) bool {
		gate := planned{Gate: c.Profile.Gates[name], profileName: name}
		return !gate.descriptor().RunsTests || len(gate.Command) == 0 && !detects(gate.Gate) || c.fromBase(gate)
	})
}

// testScripts names the files that a test command runs, such as its Makefile.
func (c *check) testScripts(ctx context.Context) map[string]bool {
	scripts := map[string]bool{}
	for _, name := range c.testGates() {
		gate := c.Profile.Gates[name]
		line := strings.Join(gate.Command, " ")
		if manifest := path.Join(gate.Dir, "package.json"); c.hasFile(manifest) {
			text, _ := fs.ReadFile(c.checkout.FS(ctx), manifest) // The tests gate says so if it cannot be read.
			line += " " + basetests.TestScript(text)
		}
		for word := range strings.FieldsSeq(line) {
			file := path.Join(gate.Dir, word)
			if word == "make" {
				file = path.Join(gate.Dir, "Makefile")
			}
			// Any other file that it names may be the code under test.
			scripts[file] = scripts[file] || word == "make" || path.Ext(word) == ".sh" || strings.Contains(path.Base(word), "test")
		}
	}
	return scripts
}

// readChanged returns one side of each changed file. Links and submodules stay as the change has them.
func (c *check) readChanged(ctx context.Context, changes []tree.Change, side []tree.File) (basetests.Files, error) {
	files := basetests.Files{}
	for _, change := range changes {
		if now, found := c.fileAt(change.Path); !found || now.Regular() {
			files[change.Path] = nil
		}
	}
	present := slices.DeleteFunc(slices.Clone(side), func(file tree.File) bool {
		_, changed := files[file.Path]
		return !changed || !file.Regular()
	})
	return files, c.snapshot.ReadBlobs(ctx, present, func(file tree.File, _ int64, content io.Reader) error {
		text, err := io.ReadAll(content)
		files[file.Path] = &basetests.File{Text: text, Executable: file.Mode == "100755"}
		return err
	})
}

func (c *check) testProjects(ctx context.Context, t *testChange, baseFiles []tree.File) (projects []testProject) {
	for _, name := range c.testGates() {
		before := []planned{{Gate: c.Profile.Gates[name], name: name, profileName: name}}
		now := before
		if detects(before[0].Gate) {
			before = c.workspaces(name, withEnvironments{c.repo.FS(ctx, t.base), c.repo.Root}, baseFiles)
			now = c.workspaces(name, c.checkout.FS(ctx), c.snapshot.Files)
		}
		for _, old := range before {
			project := testProject{planned: old, touched: t.touchedIn(old, before)}
			if i := slices.IndexFunc(now, func(p planned) bool { return p.Dir == old.Dir && p.ecosystem == old.ecosystem }); i >= 0 {
				project.now = now[i]
			}
			if len(project.touched) > 0 && len(project.packages(old)) > 0 && !c.untouched(old) {
				projects = append(projects, project)
			}
		}
	}
	return projects
}

// touchedIn lists a project's changed test files, and the changed settings in the folders above it.
func (t *testChange) touchedIn(project planned, all []planned) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.mixed)), func(name string) bool {
		nested := slices.ContainsFunc(all, func(other planned) bool {
			return other.ecosystem == project.ecosystem && len(other.Dir) > len(project.Dir) && under(name, other.Dir)
		})
		above := t.roles[name] == basetests.Setting && under(project.Dir, strings.TrimSuffix(path.Dir(name), "."))
		return !basetests.Concerns(project.ecosystem, name) || !above && (nested || !under(name, project.Dir))
	})
}

// packages narrows a detected Go command. A test file can hide only its own package's tests, but data may be any package's.
func (p testProject) packages(gate planned) []string {
	if p.ecosystem != "go" || slices.ContainsFunc(p.touched, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
		return []string{allPackages}
	}
	var packages []string
	for _, test := range gate.tests {
		if slices.ContainsFunc(p.touched, func(name string) bool { return path.Dir(name) == path.Dir(test) }) {
			packages = append(packages, "./"+path.Dir(strings.TrimPrefix(test, p.Dir+"/")))
		}
	}
	slices.Sort(packages)
	return slices.Compact(packages)
}

const allPackages = "./..."

// withEnvironments is a commit's files, with the worktree's virtual environments, which decide how Python is run.
type withEnvironments struct {
	commit fs.FS
	root   string
}

func (w withEnvironments) Open(name string) (fs.File, error) {
	file, err := w.commit.Open(name)
	if errors.Is(err, fs.ErrNotExist) && slices.ContainsFunc(strings.Split(name, "/"), isEnvironment) {
		return os.Open(filepath.Join(w.root, name))
	}
	return file, err
}

func isEnvironment(folder string) bool {
	return folder == ".venv" || folder == "venv" || folder == "env"
}
