package results

import (
	"fmt"
	"strings"
)

func isLibtest(line string) bool {
	return startsLibtest(line) || provesLibtest(line)
}

func provesLibtest(line string) bool {
	return startsWithAny(line, []string{"test result: ", "error: could not compile ", "error: test failed", "error: doctest failed"})
}

func startsLibtest(line string) bool {
	count, started := strings.CutPrefix(line, "running ")
	_, rest, ok := leadingNumber(count)
	return started && ok && (rest == " test" || rest == " tests")
}

// readLibtest adds up the result line of every test binary. The lines of single
// tests are not counted: -q leaves them out, and --nocapture mixes output into them.
func (r *Run) readLibtest(lines []string) error {
	start, unfinished := 0, 0
	var aborted string
	for i, line := range lines {
		line = strings.TrimRight(line, " \t")
		lines[i] = line
		switch {
		case startsLibtest(line):
			start = i
			unfinished++
		case strings.HasPrefix(line, "test result: "):
			if !strings.Contains(line, " ignored;") {
				return fmt.Errorf("%d: the result line is cut short", i+1)
			}
			counts := tally(line)
			r.Passed, r.Failed, r.Skipped = r.Passed+counts.passed, r.Failed+counts.failed, r.Skipped+counts.skipped
			if counts.failed > 0 {
				r.describeLibtest(lines[start:i], counts.failed)
			}
			if r.listing {
				r.listLibtest(lines[start:i])
			}
			start, unfinished = i, max(unfinished-1, 0)
		case strings.HasPrefix(line, "error: could not compile "):
			r.describe(Failure{Kind: BuildFailed, Output: fromFirstError(lines[start : i+1])})
			start = i + 1
		case strings.HasPrefix(line, "error: test failed"), strings.HasPrefix(line, "error: doctest failed"):
			aborted = line
		}
	}
	if unfinished > 0 {
		r.describe(Failure{Kind: Incomplete, Output: "a test binary stopped before its result line\n" + aborted})
	} else if aborted != "" && r.green() {
		r.describe(Failure{Kind: SuiteFailed, Output: aborted})
	}
	return nil
}

// describeLibtest pairs the closing list of failed tests with the output printed for each.
func (r *Run) describeLibtest(lines []string, failures int) {
	outputs := map[string][]string{}
	var section string
	var names []string
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, "---- "); ok && strings.HasSuffix(name, " stdout ----") {
			section = strings.TrimSuffix(name, " stdout ----")
		} else if line == "failures:" {
			section, names = "", nil
		} else if section != "" {
			outputs[section] = append(outputs[section], line)
		} else if name, ok := strings.CutPrefix(line, "    "); ok {
			names = append(names, name)
		}
	}
	r.Unlisted += max(failures-len(names), 0)
	for _, name := range names {
		failure := Failure{Kind: TestFailed, Name: name, Output: strings.Join(outputs[name], "\n")}
		// A documentation test is named "FILE - ITEM (line N)".
		if file, _, ok := strings.Cut(name, ".rs - "); ok {
			_, place, _ := strings.Cut(name, "(line ")
			failure.File = file + ".rs"
			failure.Line, _, _ = leadingNumber(place)
		}
		r.describe(failure)
	}
}

func fromFirstError(lines []string) string {
	for i, line := range lines {
		if strings.HasPrefix(line, "error") {
			return strings.Join(lines[i:], "\n")
		}
	}
	return ""
}
