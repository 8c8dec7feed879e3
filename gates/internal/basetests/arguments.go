package basetests

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/testruns"
)

// Arguments has a test command go on after a failure, name each test, and repeat only the tests that a step is for.
// A command that is not known is left as it is.
func Arguments(command []string, step testruns.Step) []string {
	has := func(word string) bool {
		return slices.ContainsFunc(command, func(arg string) bool { return path.Base(arg) == word })
	}
	plain := len(step.Only) > 0 && regexp.MustCompile(`^\w+$`).MatchString(strings.Join(step.Only, ""))
	var more []string
	only := func(usable bool, arguments ...string) {
		if usable {
			more = append(more, arguments...)
		}
	}
	switch {
	case len(command) > 1 && command[0] == "go" && command[1] == "test":
		more = []string{"-count=1", "-vet=off"}
		only(len(step.Only) > 0, "-run=^"+anyOf(step.Only)+"$")
		only(len(step.Skip) > 0, "-skip=^"+anyOf(step.Skip)+"$")
		return slices.Concat(command[:2], more, slices.DeleteFunc(slices.Clone(command[2:]), func(arg string) bool { return arg == "-failfast" }))
	case has("pytest"), has("pytest-3"):
		more = []string{"--maxfail=0", "--continue-on-collection-errors"}
		only(plain, "-k", strings.Join(step.Only, " or "))
	case has("unittest"):
		more = []string{"-v"}
		for _, name := range step.Only {
			only(plain, "-k", name)
		}
	case has("manage.py"):
		more = []string{"-v", "2"}
	case has("cargo") && !has("--"):
		only(plain, append([]string{"--"}, step.Only...)...)
	case has("--testLocationInResults"), has("--reporter=json"): // Jest and Vitest, as they are detected.
		more = []string{"--bail=0"}
		only(len(step.Only) > 0, "--testNamePattern="+anyOf(step.Only)+"$")
	case has("xunit"): // Mocha.
		more = []string{"--no-bail"}
	}
	return slices.Concat(command, more)
}

func anyOf(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = regexp.QuoteMeta(name)
	}
	return "(" + strings.Join(quoted, "|") + ")"
}
