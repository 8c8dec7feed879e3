package results

import (
	"slices"
	"strings"
)

// console is how one runner sums up for a person. Its fields hold the starts of
// lines as shape gives them.
type console struct {
	name string
	// sign is text somewhere in a line that only this runner prints.
	sign string
	// totals are the lines with counts, and headings those that start a failure's details.
	totals, headings []string
}

var consoles = [...]console{
	{"unittest", "Ran # test", []string{"Ran # test in", "Ran # tests in", "OK (", "FAILED ("}, []string{"FAIL: ", "ERROR: ", "UNEXPECTED SUCCESS: "}},
	{"pytest", " in #.#s", []string{"# passed", "# failed", "# skipped", "# error", "# xfailed", "# xpassed"}, []string{"___"}},
	{"jest", "Test Suites: ", []string{"Tests: "}, []string{"● "}},
	{"vitest", "Test Files ", []string{"Tests  "}, []string{"FAIL  "}},
	{"mocha", "# passing (", []string{"# passing (", "# failing\n", "# pending\n"}, []string{"#) "}},
	{"node", "ℹ duration_ms", []string{"ℹ pass #", "ℹ fail #", "ℹ cancelled #", "ℹ skipped #", "ℹ todo #"}, []string{"✖ "}},
	{"ava", "─\n", []string{"# test passed", "# tests passed", "# test failed", "# tests failed", "# test skipped", "# tests skipped", "# test todo", "# tests todo"}, []string{"✘ [fail]: "}},
	{"bun", " across # file", []string{"# pass\n", "# fail\n", "# skip\n", "# todo\n"}, []string{"(fail) "}},
	{"jasmine", "Finished in #", []string{"# spec, ", "# specs, "}, []string{"#) "}},
	{"uvu", "Duration:  #", []string{"Total:     #", "Passed:    #", "Skipped:   #"}, []string{"FAIL  "}},
	{"playwright", " using # worker", []string{"# passed (", "# failed\n", "# flaky\n", "# skipped\n", "# interrupted\n", "# did not run\n"}, []string{"#) "}},
	{"karma", "Executed # of #", []string{"TOTAL: #"}, nil},
	{"deno", " passed | # failed", []string{"ok | # passed", "FAILED | # passed"}, nil},
}

// readConsoles reads the summaries that runners print for people. It is for
// commands that cannot be asked for a report, such as a package script that
// chains several tools, and is safe only beside the command's exit code.
func (r *Run) readConsoles(text string) error {
	lines := strings.Split(text, "\n")
	shapes := make([]string, len(lines))
	for i, line := range lines {
		shapes[i] = shape(line)
	}
	for _, c := range consoles {
		if slices.ContainsFunc(shapes, func(s string) bool { return strings.Contains(s, c.sign) }) {
			r.readConsole(c, lines, shapes)
		}
	}
	if len(r.Formats) == 0 {
		return ErrUnknownFormat
	}
	return nil
}

func (r *Run) readConsole(c console, lines, shapes []string) {
	var totals []string
	var failures []Failure
	listing := true
	for i, s := range shapes {
		switch {
		case c.name == "pytest" && startsWithAny(s, c.totals) && !strings.Contains(lines[i], " in "):
			// This is Playwright's count, after a build tool that said how long it took.
		case startsWithAny(s, c.totals):
			totals, listing = append(totals, lines[i]), true
		case s == "Pending:\n":
			// Jasmine numbers its pending tests as it does its failures.
			listing = false
		case listing && startsWithAny(s, c.headings):
			failures = append(failures, c.failure(lines, shapes, i))
		}
	}
	if len(totals) == 0 {
		return
	}
	n := tally(strings.Join(totals, ","))
	// Once a test has failed, AVA leaves the passes out of its summary.
	if c.name == "ava" && n.passed == 0 {
		n.passed = len(slices.DeleteFunc(slices.Clone(shapes), func(s string) bool { return !strings.HasPrefix(s, "✔ ") }))
	}
	r.Formats = append(r.Formats, c.name+" output")
	r.Passed, r.Failed, r.Skipped = r.Passed+n.passed, r.Failed+n.failed, r.Skipped+n.skipped
	r.Passed, r.Flaky = r.Passed+n.flaky, r.Flaky+n.flaky
	r.Unlisted += max(n.failed-len(failures), 0)
	// Playwright numbers its flaky tests after those that failed.
	if c.name == "playwright" {
		failures = failures[:min(len(failures), n.failed)]
	}
	// Runners that name a failure twice give its details the second time.
	for _, failure := range failures[max(len(failures)-n.failed, 0):] {
		r.describe(failure)
	}
}

// failure reads the details that belong to the heading on line i.
func (c console) failure(lines, shapes []string, i int) Failure {
	start, end := i+1, i+1
	for end < len(lines) && !startsWithAny(shapes[end], c.totals) && !startsWithAny(shapes[end], c.headings) {
		end++
	}
	heading := lines[i]
	switch c.name {
	case "mocha":
		// The title runs over a line for each suite, up to a colon.
		for start < end && !strings.HasSuffix(lines[start-1], ":") {
			start++
		}
		heading = strings.Join(lines[i:start], "")
	case "bun":
		// The details come before the heading.
		for start, end = i, i; start > 0 && !strings.HasPrefix(lines[start], "error: ") && !startsWithAny(shapes[start-1], c.headings); {
			start--
		}
	}
	return Failure{Kind: TestFailed, Name: headingName(heading), Output: strings.Join(lines[start:end], "\n")}
}

// shape trims a line, cuts it short, puts "#" for each number and ends it with a newline.
func shape(line string) string {
	line = strings.Trim(line, " \t=")
	out := make([]byte, 0, 128)
	for i := 0; i < len(line) && len(out) < cap(out)-1; i++ {
		if c := line[i]; c < '0' || c > '9' {
			out = append(out, c)
		} else if i == 0 || line[i-1] < '0' || line[i-1] > '9' {
			out = append(out, '#')
		}
	}
	return string(append(out, '\n'))
}

func startsWithAny(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func headingName(line string) string {
	_, name, _ := strings.Cut(strings.TrimSpace(line), " ")
	name = strings.TrimPrefix(name, "[fail]: ")
	if i := strings.LastIndexAny(name, "(["); i > 0 && strings.HasSuffix(name[:len(name)-1], "ms") {
		name = name[:i]
	}
	return strings.Trim(strings.TrimSuffix(name, ":"), " _─")
}

type counts struct{ passed, failed, skipped, flaky int }

// tally reads clauses such as "3 passed", "failures=1" and "Ran 5 tests".
func tally(text string) counts {
	var n counts
	var total, ignored int
	words := []struct {
		word string
		sum  *int
	}{
		{"subtests", &ignored}, {"unexpected success", &n.failed}, {"expected fail", &n.skipped}, {"xfail", &n.skipped},
		{"skip", &n.skipped}, {"pending", &n.skipped}, {"todo", &n.skipped}, {"ignored", &n.skipped},
		{"pass", &n.passed}, {"fail", &n.failed}, {"error", &n.failed}, {"cancelled", &n.failed},
		{"flaky", &n.flaky}, {"interrupted", &n.failed}, {"did not run", &n.skipped}, {"success", &n.passed},
		{"ran ", &total}, {" spec", &total}, {"total:", &total},
	}
	for clause := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune(",;|(.", r) }) {
		number, _, _ := leadingNumber(clause[max(strings.IndexAny(clause, "0123456789"), 0):])
		for _, w := range words {
			if strings.Contains(clause, w.word) {
				*w.sum += number
				break
			}
		}
	}
	// A runner that gives a total leaves out either its passes or its failures.
	if rest := max(total-n.passed-n.failed-n.skipped, 0); strings.Contains(text, "Passed:") {
		n.failed += rest
	} else {
		n.passed += rest
	}
	return n
}
