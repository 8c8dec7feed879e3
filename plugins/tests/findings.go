package tests

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/excerpt"
	"github.com/universal-agent-harness/uah/plugins/internal/quote"
	"github.com/universal-agent-harness/uah/plugins/internal/results"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func finding(f results.Failure, request sdk.Request) sdk.Finding {
	place := excerpt.Locate(f.Output, excerpt.Place{File: f.File, Line: f.Line}, f.Class)
	if f.Folder != "" && place.File != "" && !strings.Contains(place.File, "/") {
		place.File = f.Folder + "/" + place.File
	}
	name := quote.Text(strings.Join(strings.Fields(excerpt.Plain(f.Name)), " "))
	out := sdk.Finding{Rule: f.Kind, Path: quote.Path(place.File, request), Line: place.Line, Facts: map[string]any{}}
	switch f.Kind {
	case results.TestFailed:
		out.Message = cmp.Or(name, "a test with no name") + " failed"
		out.Fingerprint = fmt.Sprintf("%.8x", sha256.Sum256([]byte(f.Class+"\x00"+f.Name)))
		out.Facts["test"] = name
	case results.BuildFailed:
		out.Message = cmp.Or(name, "the project") + " does not build"
	case results.SuiteFailed:
		out.Message = cmp.Or(name, out.Path, "the run") + " failed outside its tests"
	case results.Incomplete:
		out.Message = cmp.Or(name, "the run") + " did not finish"
	}
	if detail := excerpt.Reason(withoutRoot(f.Output, request)); detail != "" {
		out.Facts["detail"] = detail
	}
	return out
}

// noReport records that there are no results, with what the command said instead, which is often a build error.
func (m *measurement) noReport(message, fix string) error {
	if len(m.request.Role("stdout")) == 0 && len(m.request.Role("stderr")) == 0 {
		message, fix = "there is no test report to read", "give the gate a command, or name existing reports in config.reports"
	}
	stdout, err := m.captured("stdout")
	if err != nil {
		return err
	}
	stderr, err := m.captured("stderr")
	if err != nil {
		return err
	}
	cause, hasError := excerpt.Cause(withoutRoot(stdout+"\n"+stderr, m.request))
	out := sdk.Finding{Rule: "no-report", Message: message, Facts: map[string]any{"detail": cause, "advice": fix}}
	if hasError {
		place := excerpt.Locate(cause, excerpt.Place{}, "")
		out.Message, out.Path, out.Line = "the command met an error and gave no test results", quote.Path(place.File, m.request), place.Line
	}
	m.findings = append(m.findings, out)
	return nil
}

// withoutRoot keeps the user's folders out of findings, which are shorter for it and equal on every machine.
func withoutRoot(output string, request sdk.Request) string {
	if len(request.Root) <= 1 {
		return output
	}
	return strings.NewReplacer("file://"+request.Root+"/", "", request.Root+"/", "", request.Root+`\`, "").Replace(output)
}
