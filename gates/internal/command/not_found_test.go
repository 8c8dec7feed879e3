package command

import "testing"

func TestAProgramThatIsNotInstalledIsRecognised(t *testing.T) {
	for _, line := range []string{
		"sh: 1: vitest: not found",
		"/bin/sh: vitest: not found",
		"./test.sh: line 3: pytest: command not found",
		"./test.sh: 3: exec: pytest: not found",
		"bash: line 1: .venv/bin/pytest: No such file or directory",
		"command not found: vitest",
		"bundler: command not found: rspec",
		"/usr/bin/env: ‘node’: No such file or directory",
		"make: pytest: No such file or directory",
		"make: *** [Makefile:2: test] Error 127",
		"'jest' is not recognized as an internal or external command,",
		`ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "vitest" not found`,
		"# Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'tsx' imported from /app/",
		"Error: spawn jest ENOENT",
		"npm error could not determine executable to run",
		"Error: Cannot find module '/app/node_modules/jest/bin/jest.js'",
		"/usr/bin/python3: No module named nose2",
		"error: Failed to spawn: `pytest`",
		"Command not found: pytest",
		"error: no such command: `nextest`",
		`go: no such tool "gotestsum"`,
		"ERROR: JAVA_HOME is not set and no 'java' command could be found in your PATH.",
	} {
		if got, after := NotFound("> test\n " + line + "\n\nfailed\n"); got != line || after != 1 {
			t.Errorf("%q: got %q, with %d lines after it", line, got, after)
		}
	}
}

func TestAProjectsOwnFaultIsNoMissingProgram(t *testing.T) {
	for _, line := range []string{
		"ModuleNotFoundError: No module named 'shop'",
		"Error: Cannot find module './cart'",
		"Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'left' imported from /app/a.js",
		"cat: a.txt: No such file or directory",
		"cart_test.go:7: user: not found",
		"make: *** [Makefile:2: test] Error 1",
	} {
		if got, _ := NotFound(line); got != "" {
			t.Errorf("%q was taken for a missing program", line)
		}
	}
}
