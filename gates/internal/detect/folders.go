package detect

import (
	"iter"
	"path"
	"slices"
	"strings"
)

// untestedFolders are folders whose projects are not the repository's own, or are not meant to be tested.
// Their names are compared without case, dashes or underscores.
var untestedFolders = []string{
	"testdata", "testfiles", "testresults", "testresources", "testprojects", "testapps", "fixture", "fixtures", "testfixtures", "mocks", "resources",
	"example", "examples", "sample", "samples", "demo", "demos", "playground", "template", "templates",
	"bench", "benches", "benchmark", "benchmarks", "fuzz",
	"vendor", "vendored", "thirdparty", "nodemodules", "bowercomponents", "sitepackages", "venv",
}

var testFolders = []string{"test", "tests", "__tests__", "spec"}

func isUntestedName(name string) bool {
	bare := strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(name), "-", ""), "_", "")
	return slices.Contains(untestedFolders, bare) || strings.HasPrefix(name, ".") || strings.Contains(name, "{{")
}

// isUntested is also true of a project below a test folder, which is those tests' input.
func isUntested(dir string) bool {
	names := strings.Split(dir, "/")
	return slices.ContainsFunc(names, isUntestedName) || strings.Contains("/"+dir, "/src/it/") ||
		slices.ContainsFunc(names[:len(names)-1], func(name string) bool { return slices.Contains(testFolders, name) })
}

// folders returns, in order, each folder that holds a file with one of the names.
func (r repository) folders(names ...string) []string {
	var dirs []string
	for _, file := range r.files {
		if slices.Contains(names, file[strings.LastIndexByte(file, '/')+1:]) {
			dirs = append(dirs, parent(file))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// owned gives each file that matches to the nearest of the sorted folders above it, by its path from there.
func (r repository) owned(dirs []string, match func(file string) bool) map[string][]string {
	files := map[string][]string{}
	if len(dirs) == 0 {
		return files
	}
	for _, file := range r.files {
		if match(file) {
			if dir, ok := nearest(dirs, parent(file)); ok {
				files[dir] = append(files[dir], relative(dir, file))
			}
		}
	}
	return files
}

func nearest(sorted []string, from string) (string, bool) {
	for dir := range upwards(from) {
		if _, found := slices.BinarySearch(sorted, dir); found {
			return dir, true
		}
	}
	return "", false
}

// upwards yields a folder and each one above it, ending with the root.
func upwards(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != "" {
			dir = parent(dir)
		}
	}
}

func parent(file string) string { return file[:max(strings.LastIndexByte(file, '/'), 0)] }

func below(dir, file string) bool {
	return file != dir && (dir == "" || strings.HasPrefix(file, dir+"/"))
}

func relative(dir, file string) string {
	if dir == "" {
		return file
	}
	return strings.TrimPrefix(file[len(dir):], "/")
}

// reach returns the path from dir to a file in one of the folders above it, in a form that is never looked up on PATH.
func reach(dir, above, name string) string {
	if dir == above {
		return "./" + name
	}
	return strings.Repeat("../", strings.Count(relative(above, dir), "/")+1) + name
}

// ignores guesses from the .gitignore files whether a build folder in dir is ignored.
func (r repository) ignores(dir, name string) bool {
	for above := range upwards(dir) {
		for line := range strings.Lines(r.read(above, ".gitignore")) {
			pattern := strings.TrimRight(strings.TrimSpace(line), "/*")
			if strings.TrimPrefix(pattern, "**/") == name || strings.TrimPrefix(pattern, "/") == path.Join(relative(above, dir), name) {
				return true
			}
		}
	}
	return false
}
