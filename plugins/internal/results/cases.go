package results

import (
	"slices"
	"strings"
)

// Case is one test of a run. It was skipped, or expected to fail, if it neither passed nor failed.
type Case struct {
	// Group is the package, class or suite, and Title the test's own name in it.
	Group, Title   string
	File, Output   string
	Passed, Failed bool
	// MustPanic is set for a Rust test that passes by failing.
	MustPanic bool
}

// List is [Read], and also names each test.
func List(text string) (Run, error) { return read(Run{listing: true}, text) }

// ListOutput is [ReadOutput], and also names each test.
func ListOutput(stdout, stderr string) (Run, error) {
	run, err := readOutput(Run{listing: true}, stdout, stderr)
	if slices.Contains(run.Formats, "unittest output") {
		run.listUnittest(plain(stdout + "\n" + stderr))
	}
	return run, err
}

func (r *Run) list(o outcome, c Case) {
	if r.listing {
		c.Passed, c.Failed = o == passed, o == failed
		r.Cases = append(r.Cases, c)
	}
}

// listPoint puts a point's name before those of its subtests, which TAP prints first.
func (t *tapReader) listPoint(stream *tapStream, point Case, suite bool) {
	subtests := t.Cases[min(stream.listed, len(t.Cases)):]
	for i := range subtests {
		subtests[i].Group = strings.TrimSpace(point.Title + " " + subtests[i].Group)
		if !point.Passed && !point.Failed {
			subtests[i].Passed, subtests[i].Failed = false, false
		}
	}
	explained := slices.ContainsFunc(subtests, func(c Case) bool { return c.Failed })
	if !suite && !explained {
		t.Cases = append(t.Cases, point)
	}
	stream.listed = len(t.Cases)
}

// listLibtest reads the lines of one test binary, such as "test cart::adds ... ok".
func (r *Run) listLibtest(lines []string) {
	for _, line := range lines {
		rest, isTest := strings.CutPrefix(line, "test ")
		name, result, ended := strings.Cut(rest, " ... ")
		if !isTest || !ended {
			continue
		}
		c := Case{Passed: strings.HasPrefix(result, "ok"), Failed: strings.HasPrefix(result, "FAILED")}
		name, c.MustPanic = strings.CutSuffix(name, " - should panic")
		if i := slices.IndexFunc(r.Failures, func(f Failure) bool { return f.Name == name }); i >= 0 {
			c.Output = r.Failures[i].Output
		}
		// A documentation test's name ends with its line, which any edit above it moves.
		c.Title, _, _ = strings.Cut(name, " (line ")
		if i := strings.LastIndex(name, "::"); i >= 0 && c.Title == name {
			c.Group, c.Title = name[:i], name[i+2:]
		}
		r.Cases = append(r.Cases, c)
	}
}

// listUnittest reads what "unittest -v" prints: a line for each test, and then a section for each failure.
func (r *Run) listUnittest(text string) {
	sections := strings.Split(text, "\n"+strings.Repeat("=", 70)+"\n")
	var cases []Case
	for line := range strings.Lines(sections[0]) {
		if c, ok := unittestCase(line); ok {
			cases = append(cases, c)
		}
		if len(cases) > 0 && (strings.Contains(line, "... skipped") || strings.HasSuffix(strings.TrimSpace(line), "expected failure")) {
			cases[len(cases)-1].Passed = false
		}
	}
	if len(cases) == 0 {
		return
	}
	for _, section := range sections[1:] {
		heading, output, _ := strings.Cut(section, "\n")
		_, name, _ := strings.Cut(heading, ": ")
		failure, ok := unittestCase(name)
		if !ok {
			continue
		}
		failure.Passed, failure.Failed = false, true
		failure.Output, _, _ = strings.Cut(output, "\nRan ")
		if i := slices.IndexFunc(cases, func(c Case) bool { return c.Group == failure.Group && c.Title == failure.Title }); i >= 0 {
			cases[i] = failure
		} else {
			cases = append(cases, failure)
		}
	}
	r.Cases = append(r.Cases, cases...)
}

// unittestCase reads "test_adds (cart.Totals.test_adds)". Before Python 3.11 the brackets held only the class.
func unittestCase(line string) (Case, bool) {
	title, rest, _ := strings.Cut(line, " (")
	group, _, closed := strings.Cut(rest, ")")
	ok := closed && title != "" && strings.Contains(group, ".") && !strings.ContainsAny(title+group, " \t")
	return Case{Group: strings.TrimSuffix(group, "."+title), Title: title, Passed: true}, ok
}
