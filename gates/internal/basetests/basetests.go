// Package basetests works out which files put the base's tests beside a change's code.
package basetests

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

// File is a file's content. A nil *File is one that does not exist.
type File struct {
	Text       []byte
	Executable bool
}

// Files holds files by their paths from the repository's root.
type Files map[string]*File

// Role is what a file is to the tests.
type Role uint8

// The roles.
const (
	// Code is what the tests are about. It stays as the change has it.
	Code Role = iota
	// Test is a test, a helper or data.
	Test
	// Setting says which tests run, and how.
	Setting
)

var (
	// dataFolders hold nothing but what tests read. testFolders may also be a Go package of the product.
	dataFolders = []string{"testdata", "test-data", "test_data", "__snapshots__", "__mocks__", "__fixtures__", "__tests__", "testutil", "testutils", "testhelper", "testhelpers"}
	testFolders = []string{"test", "tests", "spec", "fixtures", "golden", "goldens", "snapshots"}
	dataEndings = []string{".snap", ".snapshot", ".golden", ".ambr", "_test.go", "_test.py", "_test.rs", "_tests.rs"}
	testNames   = []string{"test.py", "tests.py", "conftest.py", "tests.rs", "test.rs"}
	// settingStarts begin the names of files that hold nothing but a runner's settings.
	settingStarts = []string{
		"jest.config.", "jest.setup.", "vitest.config.", "vitest.workspace.", "vitest.setup.", ".mocharc", "mocha.opts", "setupTests.",
		"pytest.ini", ".pytest.ini", "pytest.toml", "sitecustomize.py", "maven.config", "junit-platform.properties", "testng.xml",
	}
	scriptEndings = []string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx"}
)

// roleByName knows the files that belong to the tests as a whole.
func roleByName(name string) Role {
	base, folders := path.Base(name), strings.Split(path.Dir(name), "/")
	inAny := func(names []string) bool {
		return slices.ContainsFunc(folders, func(folder string) bool { return slices.Contains(names, folder) })
	}
	switch {
	case slices.Contains(folders, "node_modules"), strings.HasPrefix(name, ".uah/"), strings.Contains("/"+name, "/src/main/"):
		return Code
	case slices.ContainsFunc(settingStarts, func(start string) bool { return strings.HasPrefix(base, start) }):
		return Setting
	case inAny(dataFolders), inAny(testFolders) && path.Ext(name) != ".go", slices.Contains(testNames, base),
		slices.ContainsFunc(dataEndings, func(ending string) bool { return strings.HasSuffix(base, ending) }),
		strings.HasPrefix(base, "test_") && path.Ext(base) == ".py",
		slices.Contains(scriptEndings, path.Ext(base)) && containsAny("/"+base, ".test.", ".spec.", "_test.", "-test.", "/test.", "/tests.", "/test-"):
		return Test
	}
	return Code
}

// MayMatter reports, by its name alone, whether a change to a file could hide a test.
func MayMatter(name string) bool {
	return roleByName(name) != Code || path.Ext(name) == ".rs" || restorer(name) != nil
}

// Restore returns a changed file as the base's tests need it. The role is [Code] if the change leaves the tests' part of it alone.
func Restore(name string, before, after *File) (*File, Role) {
	role := roleByName(name)
	switch {
	case role == Test && path.Base(name) == "conftest.py" && steersPytest(before, after):
		return before, Setting
	case role != Code:
		return before, role
	case path.Ext(name) == ".go" && before == nil && after != nil && bytes.Contains(after.Text, []byte("\nfunc Test")):
		return nil, Test // A test file that has lost its suffix would clash with the old one.
	case after == nil:
		return nil, Code
	}
	restore, role := restorer(name), Setting
	if path.Ext(name) == ".rs" && before != nil {
		restore, role = restoreRust, Test
	}
	if restore == nil {
		return after, Code
	}
	var old []byte
	if before != nil {
		old = before.Text
	}
	text, differs := restore(old, after.Text)
	if !differs {
		return after, Code
	}
	return &File{Text: text, Executable: after.Executable}, role
}

// steersPytest reports whether a conftest.py gains a hook, and not just fixtures, which are a test's data.
func steersPytest(before, after *File) bool {
	hooks := func(file *File) int {
		if file == nil {
			return 0
		}
		return bytes.Count(file.Text, []byte("def pytest_")) + bytes.Count(file.Text, []byte("collect_ignore"))
	}
	return hooks(after) > hooks(before)
}

// ecosystems gives the endings of the names that are one ecosystem's alone.
var ecosystems = map[string][]string{
	"go":     {".go"},
	"node":   append([]string{"package.json"}, scriptEndings...),
	"python": {".py", "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"},
	"rust":   {".rs", "Cargo.toml"},
	"maven":  {".java", ".kt", "pom.xml"},
	"gradle": {".java", ".kt", ".gradle", ".gradle.kts"},
}

// Concerns reports whether a file may be part of an ecosystem's tests. Data may be in any language.
func Concerns(ecosystem, name string) bool {
	owns := func(endings []string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	if ecosystem == "" || owns(ecosystems[ecosystem]) || containsAny("/"+name, "/testdata/", "/fixtures/", "/resources/") {
		return true
	}
	for _, endings := range ecosystems {
		if owns(endings) {
			return false
		}
	}
	return true
}

// IsSource reports whether tests could be written in a file.
func IsSource(name string) bool {
	return slices.Contains(scriptEndings, path.Ext(name)) || slices.Contains([]string{".go", ".py", ".rs", ".java", ".kt"}, path.Ext(name))
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
