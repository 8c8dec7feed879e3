package report

import (
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func TestMarkdownGathersWhatToReview(t *testing.T) {
	found := func(rule string, facts map[string]any) []Finding {
		return []Finding{{Finding: sdk.Finding{Rule: rule, Path: "a.go", Line: 3, Facts: facts}, Status: Noted}}
	}
	result := Result{Base: "abc", Gates: []Gate{
		{Name: "tests", Metrics: map[string]float64{"diff_lines_total": 4, "diff_lines_covered": 3, "diff_coverage": 75}, Findings: found("uncovered-change", nil)},
		{Plugin: "integrity", Metrics: map[string]float64{"files": 3}, Details: map[string]any{"files": []any{"a.js"}}, Findings: found("test-dropped", map[string]any{"test": "<b>adds"})},
		{Plugin: "change-warnings", Findings: found("suppression-added", nil)},
	}}
	var out strings.Builder
	result.review(&out)
	want := `
### What to review

- **Added lines covered:** 3 of 4 (75%), by tests
- **Test files changed:** a.js and 2 more
- **Tests dropped:** &lt;b&gt;adds
- **Lines that no test ran:** a.go:3
- **Suppressions added:** a.go:3
`
	if out.String() != want {
		t.Errorf("got %s", out.String())
	}
}
