package conformance

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/reference"
)

func TestRelease1GoAPI(t *testing.T) { keepsAPI(t, "release1", "api.txt") }

// Release 2 names some types that release 1 left unnamed, which changes how other lines are spelt. So its list is whole.
func TestRelease2GoAPI(t *testing.T) { keepsAPI(t, "release2", "whole-api.txt") }

func keepsAPI(t *testing.T, release, list string) {
	if _, err := harness.Bin(); err != nil { // it ties this test's cached result to the sources
		t.Fatal(err)
	}
	public := slices.DeleteFunc(goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return path == "" || strings.Contains(path, "/internal") || topFolder(path) == "conformance"
	})
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	var packages []*types.Package
	for _, path := range public {
		pkg, err := imports.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	promised, err := harness.Promised(release, list)
	if err != nil {
		t.Fatal(err)
	}
	// A type that gains a name later is still the type that this release left unnamed.
	wasNamed := func(name string) bool {
		return promised == nil || slices.ContainsFunc(promised, func(line string) bool { return strings.HasPrefix(line, name+" names ") })
	}
	if err := harness.Keep(release, list, reference.API(module, packages, wasNamed)); err != nil {
		t.Error(err)
	}
}

// The program in testdata/release1 uses only public packages, and output.txt is what it printed under release 1.
func TestAProgramWrittenAgainstRelease1StillRuns(t *testing.T) {
	dir := t.TempDir()
	env, err := harness.Env(dir)
	if err != nil {
		t.Fatal(err)
	}
	source := filepath.Join("testdata", "release1")
	run := exec.Command("go", "run", "-ldflags=-s -w", "./"+filepath.ToSlash(source), filepath.Join(dir, "repo"))
	run.Env = env
	got, err := run.CombinedOutput()
	want, unread := os.ReadFile(filepath.Join(source, "output.txt"))
	if err != nil || unread != nil || string(got) != string(want) {
		t.Errorf("%v, %v: it printed\n%s\nand under release 1\n%s", err, unread, got, want)
	}
}
