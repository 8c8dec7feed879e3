package detect

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
)

type packageJSON struct {
	Scripts        map[string]string
	PackageManager string
}

func (r repository) node() []Gate {
	packages := map[string]packageJSON{}
	var dirs []string
	for _, dir := range r.folders("package.json") {
		var manifest packageJSON
		if !isUntested(dir) && json.Unmarshal([]byte(r.read(dir, "package.json")), &manifest) != nil && manifest.Scripts == nil {
			// A manifest that cannot be read may hide tests, so let the package manager refuse it.
			manifest.Scripts = map[string]string{"test": "node"}
		}
		if packages[dir] = manifest; isUntested(dir) || !isPlaceholder(manifest.Scripts["test"]) {
			dirs = append(dirs, dir)
		}
	}
	tests := r.owned(dirs, isNodeTest)
	dirs = slices.DeleteFunc(dirs, isUntested)
	var gates []Gate
	for _, dir := range dirs {
		script := packages[dir].expand("test", 0)
		if len(tests[dir]) == 0 {
			delegates := slices.ContainsFunc(dirs, func(other string) bool { return below(dir, other) })
			if delegates || strings.Contains(script, "--passWithNoTests") || !slices.ContainsFunc(strings.Fields(script), isNodeRunner) {
				continue
			}
		}
		gate := nodeGate(dir, r.packageManager(dir, packages), packages[dir].Scripts["test"])
		gate.Tests = tests[dir]
		gates = append(gates, gate)
	}
	return gates
}

// nodeGate runs the package's own script, and asks for a report when its last command is a runner that can write one.
func nodeGate(dir, manager, script string) Gate {
	// CI turns watch mode off, and stops new snapshots from being written into the tree.
	gate := Gate{Ecosystem: "node", Dir: dir, Command: []string{manager, "run", "test"}, Env: map[string]string{"CI": "true"}}
	arguments, report := reportArguments(script)
	if report == "" {
		return gate
	}
	if manager == "npm" {
		gate.Command = append(gate.Command, "--")
	}
	if slices.Contains(arguments, playwrightReporters) {
		gate.Env["PLAYWRIGHT_JUNIT_OUTPUT_NAME"] = report
	}
	gate.Command, gate.Reports = append(gate.Command, arguments...), []string{report}
	return gate
}

// Playwright takes the name of its report from the environment.
const playwrightReporters = "--reporter=dot,junit"

func reportArguments(script string) (arguments []string, report string) {
	const junit, jest = "{scratch}/junit.xml", "{scratch}/jest.json"
	commands := strings.Split(script, "&&")
	last := strings.Fields(commands[len(commands)-1])
	// Earlier tests would go uncounted, and a runner's own choice of output must not be doubled.
	if containsAny(script, "|", ";", ">", "--outputFile", "--reporter-o", "--config-file") || slices.Contains(last, "--") ||
		slices.ContainsFunc(strings.Fields(strings.Join(commands[:len(commands)-1], " ")), countsTests) {
		return nil, ""
	}
	for len(last) > 1 && (strings.Contains(last[0], "=") || last[0][0] == '-' || isLauncher(last[0])) {
		last = last[1:]
	}
	if len(last) == 0 {
		return nil, ""
	}
	switch program := strings.TrimSuffix(path.Base(last[0]), ".js"); {
	case program == "jest", slices.Contains([]string{"react-scripts", "craco", "react-app-rewired"}, program) && slices.Contains(last, "test"):
		arguments = []string{"--json", "--outputFile=" + jest, "--testLocationInResults"}
		for _, watch := range []string{"--watch", "--watchAll"} {
			if slices.Contains(last, watch) {
				arguments = append(arguments, watch+"=false")
			}
		}
		return arguments, jest
	case program == "vitest":
		return []string{"--reporter=json", "--reporter=default", "--outputFile.json=" + jest}, jest
	case program == "playwright" && slices.Contains(last, "test"):
		return []string{playwrightReporters}, junit
	case program == "mocha", program == "_mocha":
		return []string{"--reporter", "xunit", "--reporter-options", "output=" + junit}, junit
	}
	return nil, ""
}

// expand returns a script with the text of the other scripts that it names.
func (p packageJSON) expand(name string, depth int) string {
	script := p.Scripts[name]
	for word := range strings.FieldsSeq(script) {
		if word != name && p.Scripts[word] != "" && depth < 2 {
			script += " && " + p.expand(word, depth+1)
		}
	}
	return script
}

// packageManager falls back to npm, which can run scripts whoever installed the packages.
func (r repository) packageManager(dir string, packages map[string]packageJSON) string {
	for above := range upwards(dir) {
		manager, _, _ := strings.Cut(packages[above].PackageManager, "@")
		for _, lock := range [][2]string{{"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"bun.lock", "bun"}, {"bun.lockb", "bun"}, {"package-lock.json", "npm"}} {
			if manager == "" && r.exists(above, lock[0]) {
				manager = lock[1]
			}
		}
		if slices.Contains([]string{"pnpm", "yarn", "bun"}, manager) && r.installed(manager) {
			return manager
		}
		if manager != "" {
			break
		}
	}
	return "npm"
}

// isPlaceholder is true of a script that only prints and exits, such as the one that "npm init" writes.
func isPlaceholder(script string) bool {
	for command := range strings.SplitSeq(script, "&&") {
		if w := strings.Fields(command); len(w) > 0 && !slices.Contains([]string{"echo", "exit", "true", ":"}, w[0]) {
			return false
		}
	}
	return true
}

func isNodeTest(file string) bool {
	return slices.Contains([]string{".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".coffee"}, path.Ext(file)) &&
		containsAny("/"+strings.ToLower(file), ".test.", ".spec.", "_test.", "-test.", "/test.", "/tests.", "/test-", "/test/", "/tests/", "/__tests__/", "/spec/")
}

func isNodeRunner(word string) bool { return word == "node" || isTestRunner(word) }

func isTestRunner(word string) bool {
	return slices.Contains([]string{"jest", "vitest", "mocha", "_mocha", "ava", "tap", "tape", "jasmine", "uvu", "--test"}, path.Base(word))
}

// countsTests also knows the runners that do not make a package worth testing when it has no test files.
func countsTests(word string) bool {
	return isTestRunner(word) || slices.Contains([]string{"playwright", "cypress", "karma"}, path.Base(word))
}

// isLauncher is true of programs that pass their trailing arguments to the runner.
func isLauncher(word string) bool {
	return slices.Contains([]string{"cross-env", "env", "npx", "node", "nyc", "c8"}, word)
}
