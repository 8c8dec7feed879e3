// Package detect works out how a repository's tests are run.
package detect

import (
	"io"
	"io/fs"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Name is that of a lone gate, and the start of each name when there are several.
const Name = "tests"

// maxRead is how much of a manifest or source file is looked at, in bytes.
const maxRead = 4 << 20

// Gate is one workspace's test command. "{scratch}" in Command, Env and Reports
// stands for a temporary folder, so that nothing is left in the user's tree.
type Gate struct {
	// Name is "tests" for a lone gate, and otherwise such as "tests-go" or "tests-web".
	Name string
	// Dir is the workspace's folder, or "" for the repository's root.
	Dir     string
	Command []string
	Env     map[string]string
	// Reports are globs under Dir. Without any, the results are in the command's output.
	Reports []string
	// Ecosystem is such as "go" or "node". Unlike Command, it does not depend on what is installed.
	Ecosystem string
	// Tests are the files under Dir that hold its tests.
	Tests []string
}

// Tests returns a gate for each workspace that has tests. Files lists the
// tracked and unignored files; root also shows ignored ones, such as a virtual environment.
func Tests(root fs.FS, files []string) []Gate {
	return newRepository(root, files, func(program string) bool {
		_, err := exec.LookPath(program)
		return err == nil
	}).gates()
}

type repository struct {
	root      fs.FS
	files     []string
	installed func(program string) bool
}

func newRepository(root fs.FS, files []string, installed func(string) bool) repository {
	return repository{root, slices.Sorted(slices.Values(files)), installed}
}

func (r repository) gates() []Gate {
	gates := slices.Concat(r.golang(), r.node(), r.python(), r.rust(), r.maven(), r.gradle())
	slices.SortStableFunc(gates, func(a, b Gate) int { return strings.Compare(a.Dir, b.Dir) })
	name(gates)
	return gates
}

func name(gates []Gate) {
	if len(gates) == 1 {
		gates[0].Name = Name
		return
	}
	inDir := map[string]int{}
	for _, g := range gates {
		inDir[g.Dir]++
	}
	taken := map[string]bool{}
	for i, g := range gates {
		words := strings.FieldsFunc(strings.ToLower(Name+"/"+g.Dir), func(c rune) bool { return (c < 'a' || c > 'z') && (c < '0' || c > '9') })
		if len(words) == 1 || inDir[g.Dir] > 1 {
			words = append(words, g.Ecosystem)
		}
		for taken[strings.Join(words, "-")] {
			words = append(words, g.Ecosystem)
		}
		gates[i].Name = strings.Join(words, "-")
		taken[gates[i].Name] = true
	}
}

func (r repository) has(dir, name string) bool {
	_, found := slices.BinarySearch(r.files, path.Join(dir, name))
	return found
}

// exists also sees ignored files.
func (r repository) exists(dir, name string) bool {
	_, err := fs.Lstat(r.root, path.Join(dir, name))
	return err == nil
}

// read gives "" for a file that cannot be read. If that matters, the test command will say so.
func (r repository) read(dir, name string) string {
	if info, err := fs.Stat(r.root, path.Join(dir, name)); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := r.root.Open(path.Join(dir, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxRead))
	return string(sdk.Text(data))
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
