// Package results reads what test runners report.
//
// An error from a reader starts with a line number, so that the caller can put the file's name before it.
package results

import (
	"errors"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// MaxFailures is how many failures of one report are described. All are counted.
const MaxFailures = 200

// ErrUnknownFormat is the error for text that is no test report.
var ErrUnknownFormat = errors.New("not JUnit XML, go test -json, TAP, TRX, CTRF, Jest JSON or libtest output")

// Kinds of failure.
const (
	TestFailed  = "test-failed"
	BuildFailed = "build-failed"
	// SuiteFailed is a failure outside any test, as in a hook or in TestMain.
	SuiteFailed = "suite-failed"
	// Incomplete is a run that stopped before its last test.
	Incomplete = "incomplete-run"
)

// Run is the outcome of the tests in one report.
type Run struct {
	Formats                 []string
	Passed, Failed, Skipped int
	// Flaky counts the passed tests that needed another attempt.
	Flaky    int
	Failures []Failure
	// Unlisted counts the failures that Failures leaves out.
	Unlisted int
	// Cases names each test. Only [List] and [ListOutput] fill it, and only for formats that name the tests that pass.
	Cases   []Case
	listing bool
}

// Failure is a failed test, or something else that spoils a run.
type Failure struct {
	Kind string
	Name string
	// File and Line are where the report says that the test is.
	File string
	Line int
	// Class is the test's class or module, which helps to find it in a stack trace.
	Class string
	// Folder holds the files that Output names without a folder.
	Folder string
	Output string
}

type outcome int

const (
	failed outcome = iota
	passed
	skipped
)

func (r *Run) count(o outcome) {
	switch o {
	case passed:
		r.Passed++
	case skipped:
		r.Skipped++
	case failed:
		r.Failed++
	}
}

func (r *Run) describe(f Failure) {
	if len(r.Failures) < MaxFailures {
		r.Failures = append(r.Failures, f)
	} else {
		r.Unlisted++
	}
}

func (r *Run) record(o outcome, f Failure) {
	if r.count(o); o == failed {
		f.Kind = TestFailed
		r.describe(f)
	}
}

func (r *Run) green() bool { return r.Failed == 0 && len(r.Failures) == 0 }

// Read recognises a report's format and reads it.
func Read(text string) (Run, error) { return read(Run{}, text) }

func read(run Run, text string) (Run, error) {
	err := run.readDocument(text)
	if errors.Is(err, ErrUnknownFormat) {
		err = run.readStreams(plain(text))
	}
	return run, err
}

func (r *Run) readDocument(text string) error {
	switch root := xmlscan.Root(text); root {
	case "testsuites", "testsuite", "testcase", "testrun":
		r.Formats = []string{"junit"}
		return r.readJUnit(text)
	case "TestRun":
		r.Formats = []string{"trx"}
		return r.readTRX(text)
	case "coverage", "report":
		return fmt.Errorf("1: <%s> starts a coverage report: list it under coverage", root)
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); strings.HasPrefix(first, "{") && !isGoEvent(first) {
		return r.readJSON(text)
	}
	return ErrUnknownFormat
}

// leadingNumber splits text after the digits that it starts with.
func leadingNumber(text string) (n int, rest string, ok bool) {
	i := 0
	for ; i < len(text) && i < 9 && '0' <= text[i] && text[i] <= '9'; i++ {
		n = n*10 + int(text[i]-'0')
	}
	return n, text[i:], i > 0
}

// withMessage puts a failure's message before its trace, unless the trace repeats it.
func withMessage(message, trace string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if strings.Contains(trace, first) {
		return trace
	}
	return message + "\n" + trace
}
