package tests

import (
	"encoding/json"
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/plugins/tests/internal/coverage"
)

// maxUncovered is how many runs of uncovered lines are listed. All are counted.
const maxUncovered = 500

// addChangeCoverage measures the lines that a change adds, if the host has listed them under the role "changes".
func (m *measurement) addChangeCoverage(report *sdk.Report) error {
	text, err := m.captured("changes")
	if err != nil || text == "" || m.coverage == nil {
		return err
	}
	var changes []coverage.Changed
	if err := json.Unmarshal([]byte(text), &changes); err != nil {
		return fmt.Errorf("read the changed lines: %w", err)
	}
	// Reports that give only totals, or that are of other files, would make every change look covered.
	extensions, placed := m.coverage.Extensions()
	if !placed {
		return nil
	}
	var covered, total, unlisted int
	var findings []sdk.Finding
	for _, changed := range changes {
		hit, missed, listed := m.coverage.Added(changed)
		covered, total = covered+len(hit), total+len(hit)+len(missed)
		findings = append(findings, uncovered(changed.Path, missed)...)
		if !listed && extensions[path.Ext(changed.Path)] && !isTestOrDeclaration(changed.Path) {
			unlisted++
			findings = append(findings, sdk.Finding{Rule: "not-in-coverage", Path: changed.Path, Message: "this file changed, and no coverage report lists its lines"})
		}
	}
	report.Findings = append(report.Findings, findings[:min(len(findings), maxUncovered)]...)
	report.Metrics["diff_lines_covered"], report.Metrics["diff_lines_total"] = float64(covered), float64(total)
	report.Metrics["diff_files_unlisted"], report.Metrics["diff_coverage"] = float64(unlisted), 100
	if total > 0 {
		report.Metrics["diff_coverage"] = percentage(covered, total)
		report.Details["summary"] = fmt.Sprintf("%s, %v%% of %d changed lines", report.Details["summary"], percentage(covered, total), total)
	}
	return nil
}

// percentage rounds down, or 79.999 would meet a threshold of 80.
func percentage(part, whole int) float64 { return math.Floor(float64(part)*10000/float64(whole)) / 100 }

// uncovered gives a finding for each run of lines.
func uncovered(file string, lines []int) []sdk.Finding {
	var findings []sdk.Finding
	for start := 0; start < len(lines); {
		end := start
		for end+1 < len(lines) && lines[end+1] == lines[end]+1 {
			end++
		}
		message := "no test runs this changed line"
		if end > start {
			message = fmt.Sprintf("no test runs the changed lines %d to %d", lines[start], lines[end])
		}
		findings = append(findings, sdk.Finding{Rule: "uncovered-change", Path: file, Line: lines[start], Message: message})
		start = end + 1
	}
	return findings
}

// isTestOrDeclaration is true of the files that coverage tools leave out on purpose.
func isTestOrDeclaration(file string) bool {
	for _, mark := range []string{"/test/", "/tests/", "/testdata/", "/__tests__/", "/spec/", "/test_", "/conftest.", "_test.", ".test.", ".spec.", ".config.", ".d.ts"} {
		if strings.Contains("/"+file, mark) {
			return true
		}
	}
	return false
}
