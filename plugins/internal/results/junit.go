package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// readJUnit counts the cases themselves. The totals in headers include reruns,
// subtests or nested suites, each dialect in its own way.
func (r *Run) readJUnit(text string) error {
	var claimed *Failure
	var suite string
	s := xmlscan.New(text)
	for s.Next() {
		if !s.Start {
			continue
		}
		switch s.Name {
		case "testsuites", "testsuite":
			suite = s.Attr("name")
			if n := s.Int("failures") + s.Int("errors"); n > 0 && claimed == nil {
				claimed = &Failure{Kind: SuiteFailed, Name: suite, Output: fmt.Sprintf("the report's header counts %d failed, but no test case shows a failure", n)}
			}
		case "testcase":
			r.readCase(s)
		case "failure", "error":
			if message, trace := s.Attr("message"), s.Text(); strings.TrimSpace(message+trace) != "" {
				r.describe(Failure{Kind: SuiteFailed, Name: suite, Output: withMessage(message, trace)})
			}
		}
	}
	if claimed != nil && r.green() {
		r.describe(*claimed)
	}
	return s.Err()
}

func (r *Run) readCase(s *xmlscan.Scanner) {
	tag := *s
	result := caseStatus(cmp.Or(s.Attr("result"), s.Attr("status")))
	var flaky, todo bool
	var output, file string
	var line int
	for s.Next() && (s.Start || s.Name != "testcase") {
		if !s.Start {
			continue
		}
		switch s.Name {
		case "failure", "error":
			// Node gives a test marked "todo" both a skip and its expected failure.
			if todo {
				continue
			}
			if output == "" {
				file, line = s.Attr("file"), s.Int("line")
				output = withMessage(s.Attr("message"), s.Text())
			}
			result = failed
		case "skipped":
			if result != failed {
				result, todo = skipped, s.Attr("type") == "todo"
			}
		case "flakyFailure", "flakyError":
			flaky = true
		case "system-out", "system-err":
			if result == failed && strings.TrimSpace(output) == "" {
				output = s.Text()
			}
		case "testcase":
			r.readCase(s)
		}
	}
	if r.listing {
		r.list(result, Case{Group: tag.Attr("classname"), Title: tag.Attr("name"), File: cmp.Or(file, tag.Attr("file")), Output: output})
	}
	if result != failed {
		if r.count(result); flaky && result == passed {
			r.Flaky++
		}
		return
	}
	class := tag.Attr("classname")
	r.record(failed, Failure{
		Name: qualified(class, tag.Attr("name")), Class: class, Output: output,
		File: cmp.Or(file, tag.Attr("file")), Line: cmp.Or(line, tag.Int("line")),
	})
}

// caseStatus reads the attribute that GoogleTest, CTest and others use in place of child elements.
func caseStatus(status string) outcome {
	switch strings.ToLower(status) {
	case "fail", "failed", "failure", "error", "errored", "timeout", "timedout", "aborted", "interrupted", "panicked":
		return failed
	case "skip", "skipped", "disabled", "notrun", "ignored", "pending", "suppressed", "untested":
		return skipped
	}
	return passed
}

func qualified(class, name string) string {
	class, name = strings.TrimSpace(class), strings.TrimSpace(name)
	if strings.Contains(name, class) {
		return name
	}
	return strings.TrimSuffix(class+" › "+name, " › ")
}
