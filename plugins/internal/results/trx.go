package results

import (
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/xmlscan"
)

// readTRX counts results, because the Counters element leaves skipped tests out.
func (r *Run) readTRX(text string) error {
	var summary, errorsOfRun string
	s := xmlscan.New(text)
	for s.Next() {
		switch {
		case !s.Start:
		case s.Parent() == "Results":
			r.readTRXResult(s)
		case s.Name == "ResultSummary":
			summary = s.Attr("outcome")
		case s.Name == "RunInfo" && s.Attr("outcome") == "Error":
			errorsOfRun += s.Text() + "\n"
		}
	}
	if summary != "" && trxOutcome(summary) == failed && r.green() {
		r.describe(Failure{Kind: SuiteFailed, Output: fmt.Sprintf("the run's outcome is %s\n%s", summary, errorsOfRun)})
	}
	return s.Err()
}

// readTRXResult counts the rows of a data-driven test in place of the result that sums them up.
func (r *Run) readTRXResult(s *xmlscan.Scanner) {
	element, name, status := s.Name, s.Attr("testName"), s.Attr("outcome")
	rows, failedBefore := 0, r.Failed
	var output string
	for s.Next() && (s.Start || s.Name != element) {
		switch {
		case !s.Start:
		case s.Parent() == "InnerResults":
			rows++
			r.readTRXResult(s)
		case s.Parent() == "ErrorInfo":
			output += s.Text() + "\n"
		}
	}
	result := trxOutcome(status)
	if rows > 0 && (result != failed || r.Failed > failedBefore) {
		return
	}
	if status == "PassedButRunAborted" {
		r.describe(Failure{Kind: Incomplete, Name: name, Output: "the run was aborted"})
	}
	if strings.TrimSpace(output) == "" && status != "Failed" {
		output = status
	}
	r.record(result, Failure{Name: name, Output: output})
}

// trxOutcome fails what it does not know. A missing outcome is Error, the schema's default.
func trxOutcome(status string) outcome {
	switch status {
	case "Passed", "Completed", "Warning", "PassedButRunAborted":
		return passed
	case "NotExecuted", "Inconclusive", "Pending":
		return skipped
	}
	return failed
}
