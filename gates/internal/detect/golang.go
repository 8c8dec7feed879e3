package detect

import (
	"path"
	"slices"
	"strings"
)

func (r repository) golang() []Gate {
	modules := r.folders("go.mod")
	tests := r.owned(modules, func(file string) bool { return strings.HasSuffix(file, "_test.go") })
	var gates []Gate
	for _, dir := range modules {
		if isUntested(dir) || !slices.ContainsFunc(tests[dir], seenByGo) {
			continue
		}
		gate := Gate{Ecosystem: "go", Dir: dir, Command: []string{"go", "test", "-json", "./..."}}
		gate.Tests = slices.DeleteFunc(tests[dir], func(file string) bool { return !seenByGo(file) })
		if r.outsideGoWork(dir) {
			gate.Env = map[string]string{"GOWORK": "off"}
		}
		gates = append(gates, gate)
	}
	return gates
}

// seenByGo is true of the files that "./..." reaches.
func seenByGo(file string) bool { return !containsAny("/"+file, "/testdata/", "/vendor/", "/_", "/.") }

// outsideGoWork is true of a module that the go.work above it leaves out, where "go test" would refuse to run.
func (r repository) outsideGoWork(dir string) bool {
	for above := range upwards(dir) {
		if work := r.read(above, "go.work"); work != "" {
			return !slices.ContainsFunc(strings.Fields(work), func(word string) bool {
				return path.Join(".", above, strings.Trim(word, `"`)) == path.Join(".", dir)
			})
		}
	}
	return false
}
