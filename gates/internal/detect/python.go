package detect

import (
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

var pythonManifests = []string{"pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py", "requirements.txt", "Pipfile"}

func (r repository) python() []Gate {
	// Loose test files belong to the root, and a test folder's own requirements do not make it a project.
	projects := slices.DeleteFunc(r.folders(pythonManifests...), func(dir string) bool { return slices.Contains(testFolders, path.Base(dir)) })
	projects = slices.Compact(append([]string{""}, projects...))
	tests := r.owned(projects, isPythonTest)
	var gates []Gate
	for _, dir := range projects {
		own, ignored := splitUntested(tests[dir])
		if isUntested(dir) || !slices.ContainsFunc(own, func(file string) bool { return containsAny(r.read(dir, file), "def test", "TestCase") }) {
			continue
		}
		for _, other := range projects {
			if below(dir, other) && len(tests[other]) > 0 {
				ignored = append(ignored, relative(dir, other))
			}
		}
		gates = append(gates, r.pythonGate(dir, own, ignored))
	}
	return gates
}

func isPythonTest(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".py") && (strings.HasPrefix(name, "test") || strings.HasSuffix(name, "_test.py"))
}

// splitUntested separates a project's own tests from the folders of examples and vendored code that hold others.
func splitUntested(files []string) (own, folders []string) {
	for _, file := range files {
		names := strings.Split(parent(file), "/")
		// A folder inside the tests may bear any name, as tests/templates does.
		i := slices.IndexFunc(names, func(name string) bool { return isUntestedName(name) || slices.Contains(testFolders, name) })
		if i >= 0 && isUntestedName(names[i]) {
			folders = append(folders, path.Join(names[:i+1]...))
		} else {
			own = append(own, file)
		}
	}
	return own, slices.Compact(folders)
}

func (r repository) pythonGate(dir string, tests, ignored []string) Gate {
	gate := Gate{Ecosystem: "python", Dir: dir, Tests: tests, Env: map[string]string{"PYTHONDONTWRITEBYTECODE": "1"}}
	python, pytest, managed := r.pythonEnvironment(dir)
	if !managed {
		// Nothing has installed the project, so it is imported from where it lies.
		gate.Env["PYTHONPATH"] = r.pythonPath(dir)
	}
	wantsPytest := r.wantsPytest(dir, tests)
	// pytest runs unittest's cases too and gives a report, but by default it overlooks names such as tests.py.
	collected := slices.ContainsFunc(tests, func(file string) bool { return containsAny("/"+file, "/test_", "_test.py") })
	switch {
	case r.has(dir, "manage.py") && !wantsPytest:
		gate.Command = slices.Concat(python, []string{"manage.py", "test", "--noinput"})
	case wantsPytest || pytest != nil && collected:
		if pytest == nil {
			pytest = slices.Concat(python, []string{"-m", "pytest"})
		}
		gate.Command = slices.Concat(pytest, []string{"--junitxml={scratch}/junit.xml", "-o", "cache_dir={scratch}/cache", "--continue-on-collection-errors"})
		for _, folder := range ignored {
			gate.Command = append(gate.Command, "--ignore="+folder)
		}
		if !collected && !r.configuresPytest(dir) {
			gate.Command = append(gate.Command, tests...)
		}
		gate.Env["COVERAGE_FILE"] = "{scratch}/.coverage"
		gate.Reports = []string{"{scratch}/junit.xml"}
	default:
		// Naming the files reaches folders without __init__.py, which discovery passes over in silence.
		gate.Command = slices.Concat(python, []string{"-m", "unittest"}, tests)
	}
	return gate
}

// pythonEnvironment returns the commands for the project's interpreter and, if it is known to be there, for pytest.
func (r repository) pythonEnvironment(dir string) (python, pytest []string, managed bool) {
	bin, suffix, system := "bin", "", "python3"
	if runtime.GOOS == "windows" {
		bin, suffix, system = "Scripts", ".exe", "python"
	}
	for above := range upwards(dir) {
		for _, venv := range []string{".venv", "venv", "env"} {
			if interpreter := path.Join(venv, bin, "python"+suffix); r.exists(above, interpreter) {
				python = []string{reach(dir, above, interpreter)}
				if r.exists(above, path.Join(venv, bin, "pytest"+suffix)) {
					pytest = slices.Concat(python, []string{"-m", "pytest"})
				}
				return python, pytest, true
			}
		}
		for _, tool := range [][]string{{"uv.lock", "uv", "run", "--frozen"}, {"poetry.lock", "poetry", "run"}, {"pdm.lock", "pdm", "run"}, {"Pipfile.lock", "pipenv", "run"}} {
			if r.has(above, tool[0]) && r.installed(tool[1]) {
				return append(tool[1:], "python"), nil, true
			}
		}
	}
	for _, program := range []string{"pytest", "pytest-3"} {
		if r.installed(program) {
			return []string{system}, []string{program}, false
		}
	}
	return []string{system}, nil, false
}

func (r repository) configuresPytest(dir string) bool {
	return r.has(dir, "pytest.ini") || containsAny(r.read(dir, "pyproject.toml")+r.read(dir, "setup.cfg")+r.read(dir, "tox.ini"), "[tool.pytest", "[tool:pytest]", "[pytest]")
}

// wantsPytest is true if unittest would overlook some of the tests.
func (r repository) wantsPytest(dir string, tests []string) bool {
	return r.configuresPytest(dir) || r.has(dir, "conftest.py") || slices.ContainsFunc(tests, func(file string) bool {
		source := "\n" + r.read(dir, file)
		return containsAny(source, "import pytest", "from pytest", "\ndef test", "\nasync def test") ||
			strings.Contains(source, "\nclass Test") && !containsAny(source, "unittest", "TestCase")
	})
}

func (r repository) pythonPath(dir string) string {
	paths := []string{"."}
	if r.exists(dir, "src") && !r.has(dir, "src/__init__.py") {
		paths = append(paths, "src")
	}
	if inherited := os.Getenv("PYTHONPATH"); inherited != "" {
		paths = append(paths, inherited)
	}
	return strings.Join(paths, string(os.PathListSeparator))
}
