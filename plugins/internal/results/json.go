package results

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

type ctrfResults struct {
	Summary struct{ Failed float64 }
	Tests   []struct {
		Name, Status, Message, Trace, FilePath string
		Line                                   int
		Flaky                                  bool
	}
}

type jestFile struct {
	Name, Status, Message string
	AssertionResults      []struct {
		FullName, Status string
		Title            string
		FailureMessages  []string
		Location         struct{ Line int }
		Invocations      int
	}
}

// readJSON reads CTRF, or what Jest and Vitest write with their JSON reporters.
func (r *Run) readJSON(text string) error {
	if !strings.Contains(text, `"summary"`) && !strings.Contains(text, `"testResults"`) && !strings.Contains(text, `"CTRF"`) {
		return ErrUnknownFormat
	}
	var report struct {
		Results        *ctrfResults
		TestResults    []jestFile
		Success        *bool
		WasInterrupted bool
	}
	if err := jsontext.Decode([]byte(text), &report); err != nil {
		return err
	}
	switch {
	case report.Results != nil:
		r.Formats = []string{"ctrf"}
		r.readCTRF(report.Results)
	case report.Success != nil:
		r.Formats = []string{"jest"}
		r.readJest(report.TestResults)
		if report.WasInterrupted {
			r.describe(Failure{Kind: Incomplete, Output: "the run was interrupted"})
		} else if !*report.Success && r.green() && r.Passed > 0 {
			r.describe(Failure{Kind: SuiteFailed, Output: "no test failed, but the runner says that the run did"})
		}
	default:
		return ErrUnknownFormat
	}
	return nil
}

func (r *Run) readCTRF(results *ctrfResults) {
	for _, test := range results.Tests {
		result := jsonOutcome(test.Status)
		r.list(result, Case{Group: test.FilePath, Title: test.Name, File: test.FilePath, Output: test.Message})
		r.record(result, Failure{Name: test.Name, File: test.FilePath, Line: test.Line, Output: withMessage(test.Message, test.Trace)})
		if test.Flaky && result == passed {
			r.Flaky++
		}
	}
	if claimed := results.Summary.Failed; claimed > 0 && r.green() {
		r.describe(Failure{Kind: SuiteFailed, Output: fmt.Sprintf("the report's summary counts %.0f failed, but no test shows a failure", claimed)})
	}
}

func (r *Run) readJest(files []jestFile) {
	for _, file := range files {
		failedBefore := r.Failed
		for _, test := range file.AssertionResults {
			result := jsonOutcome(test.Status)
			output := strings.Join(test.FailureMessages, "\n")
			r.record(result, Failure{Name: test.FullName, File: file.Name, Line: test.Location.Line, Output: output})
			title := cmp.Or(test.Title, test.FullName)
			r.list(result, Case{Group: file.Name + " " + strings.TrimSuffix(test.FullName, title), Title: title, File: file.Name, Output: output})
			if test.Invocations > 1 && result == passed {
				r.Flaky++
			}
		}
		if file.Status == "failed" && r.Failed == failedBefore {
			r.describe(Failure{Kind: SuiteFailed, File: file.Name, Output: cmp.Or(file.Message, "the file failed outside its tests")})
		}
	}
}

func jsonOutcome(status string) outcome {
	switch strings.ToLower(status) {
	case "passed":
		return passed
	case "skipped", "pending", "todo", "disabled", "other":
		return skipped
	}
	return failed
}
