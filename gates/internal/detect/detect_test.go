//go:build unix

package detect

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// detect takes "name=content" files, where a leading "!" marks an ignored one.
func detect(installed string, entries ...string) []Gate {
	root := fstest.MapFS{}
	var files []string
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		name, ignored := strings.CutPrefix(name, "!")
		if root[name] = (&fstest.MapFile{Data: []byte(content)}); !ignored {
			files = append(files, name)
		}
	}
	return newRepository(root, files, func(program string) bool { return slices.Contains(strings.Fields(installed), program) }).gates()
}

func script(dir, text string) string { return dir + `package.json={"scripts":{"test":"` + text + `"}}` }

func TestWorkspaces(t *testing.T) {
	for name, c := range map[string]struct {
		files []string
		want  string
	}{
		"no tests":       {[]string{"go.mod", "main.go", "testdata/a_test.go", "Cargo.toml", "src/lib.rs", "pom.xml", "src/main/java/A.java", "testing.py"}, ""},
		"placeholder":    {[]string{script("", "echo none && exit 1"), "a.test.js"}, ""},
		"only a linter":  {[]string{script("", "eslint .")}, ""},
		"tests deleted":  {[]string{script("", "jest")}, "tests@"},
		"broken package": {[]string{"package.json={"}, "tests@"},
		"ecosystems":     {[]string{"go.mod", "a_test.go", "test_a.py=def test", script("web/", "jest"), "web/a.test.js"}, "tests-go@ tests-python@ tests-web@web"},
		"go modules":     {[]string{"go.mod", "api/go.mod", "api/a_test.go", "examples/x/go.mod", "examples/x/a_test.go"}, "tests@api"},
		"node monorepo": {[]string{
			script("", "turbo test"), script("packages/a/", "vitest"), "packages/a/a.test.ts", script("packages/b/", "jest --passWithNoTests"),
			script("packages/a/test/app/", "jest"), script("packages/c/", "mocha"), "packages/c/test/c.js",
		}, "tests-packages-a@packages/a tests-packages-c@packages/c"},
		"cargo workspace": {[]string{
			"Cargo.toml=[workspace]\nexclude=['tool']", "a/Cargo.toml", "a/src/lib.rs=#[test]", "tool/Cargo.toml", "tool/src/lib.rs=#[test]",
		}, "tests-rust@ tests-tool@tool"},
		"both JVM builds": {[]string{"pom.xml", "build.gradle", "a/pom.xml", "a/src/test/java/com/example/ATest.java"}, "tests@"},
		"equal names":     {[]string{"a-b/go.mod", "a-b/a_test.go", "a/b/go.mod", "a/b/a_test.go"}, "tests-a-b@a-b tests-a-b-go@a/b"},
	} {
		var got []string
		for _, g := range detect("", c.files...) {
			got = append(got, g.Name+"@"+g.Dir)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestCommands(t *testing.T) {
	t.Setenv("PYTHONPATH", "")
	for _, c := range []struct {
		installed string
		files     []string
		want      string
	}{
		{"", []string{"go.work=use ./b", "a/go.mod", "a/a_test.go"}, "GOWORK=off go test -json ./..."},
		{"", []string{"go.work=use (\n./a\n)", "a/go.mod", "a/a_test.go"}, "^go test"},
		{"", []string{"Cargo.toml", "src/lib.rs=#[test]"}, "CARGO_TARGET_DIR={scratch}/target cargo test"},
		{"", []string{"Cargo.toml", "src/lib.rs=#[test]", ".gitignore=/target/\n"}, "^cargo test"},
		{"", []string{script("", "eslint . && NODE_ENV=test nyc mocha"), "yarn.lock"}, "npm run test -- --reporter xunit"},
		{"pnpm", []string{script("a/", "react-scripts test"), "a/a.test.js", "pnpm-lock.yaml"}, "pnpm run test --json"},
		{"", []string{script("", "playwright test"), "a.spec.js"}, "PLAYWRIGHT_JUNIT_OUTPUT_NAME={scratch}/junit.xml npm run test -- --reporter=dot,junit > {scratch}/junit.xml"},
		{"", []string{script("", "playwright test && jest")}, "npm run test > $"},
		{"", []string{script("", "mocha && jest")}, "npm run test > $"},
		{"", []string{script("", "jest && tsc")}, "npm run test > $"},
		{"pytest", []string{"tests/test_a.py=def test", "src/a.py", "examples/test_b.py"}, "PYTHONPATH=.:src pytest --junitxml"},
		{"pytest", []string{"tests/test_a.py=def test", "examples/test_b.py"}, "--ignore=examples >"},
		{"pytest", []string{"api/setup.py", "api/test_a.py=def test", "!.venv/bin/python"}, "../.venv/bin/python -m pytest"},
		{"uv", []string{"uv.lock", "test_a.py=import pytest\ndef test"}, "uv run --frozen python -m pytest"},
		{"poetry", []string{"poetry.lock", "tests/test_a.py=class T(TestCase)"}, "poetry run python -m unittest tests/test_a.py"},
		{"pytest", []string{"manage.py", "shop/tests.py=class T(TestCase)"}, "python3 manage.py test"},
		{"", []string{"mvnw", "pom.xml", "src/test/java/A.java", "b/pom.xml", "b/src/test/java/B.java"}, "./mvnw --batch-mode --fail-at-end test > {,b/}target/surefire-reports/TEST-*.xml"},
		{"", []string{"settings.gradle", "app/src/test/kotlin/A.kt"}, "test > app/build/test-results/"},
	} {
		gates := detect(c.installed, c.files...)
		if len(gates) != 1 {
			t.Errorf("%v: got %v", c.files, gates)
			continue
		}
		var env []string
		for _, name := range slices.Sorted(maps.Keys(gates[0].Env)) {
			env = append(env, name+"="+gates[0].Env[name])
		}
		if got := "^" + strings.Join(append(env, gates[0].Command...), " ") + " > " + strings.Join(gates[0].Reports, " ") + "$"; !strings.Contains(got, c.want) {
			t.Errorf("%v: got %q, want %q in it", c.files, got, c.want)
		}
	}
}
