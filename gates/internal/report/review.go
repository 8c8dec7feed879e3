package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/internal/checks"
)

// maxNamed is how many things one line of the review names.
const maxNamed = 10

// reviewTopics are the lines of the review that list findings, each with the rules that it gathers.
var reviewTopics = []struct {
	title string
	rules []string
}{
	{"Tests dropped", []string{"test-dropped"}},
	{"Tests rewritten", []string{"test-rewritten"}},
	{"Tests that could not be checked", []string{"test-unchecked"}},
	{"Lines that no test ran", []string{"uncovered-change"}},
	{"Files in no coverage report", []string{"not-in-coverage"}},
	{"Suppressions added", []string{"suppression-added", "new-inline-allow"}},
	{"Pipelines edited", []string{"pipeline-changed"}},
}

// review gathers from all gates what a change does to the tests, leaves uncovered and adds.
func (r *Result) review(b *strings.Builder) {
	if r.Base == "" {
		return
	}
	var lines, added []string
	add := func(title string, names []string, total int) {
		if total == 0 {
			return
		}
		names = names[:min(len(names), maxNamed)]
		line := plain(strings.Join(names, ", "))
		if total > len(names) {
			line += fmt.Sprintf(" and %d more", total-len(names))
		}
		lines = append(lines, fmt.Sprintf("- **%s:** %s\n", title, line))
	}
	addedCount := 0
	for _, gate := range r.Gates {
		if checks.Of(gate.Plugin).Given == checks.Runs {
			add("Test files changed", texts(gate.Details["files"]), int(gate.Metrics["files"]))
		}
		if total := gate.Metrics["diff_lines_total"]; total > 0 {
			covered := fmt.Sprintf("%.0f of %.0f (%v%%), by %s", gate.Metrics["diff_lines_covered"], total, gate.Metrics["diff_coverage"], gate.Name)
			add("Added lines covered", []string{covered}, 1)
		}
		if names := texts(gate.Details["added"]); len(names) > 0 && checks.Of(gate.Plugin).Unasked {
			added, addedCount = append(added, names...), addedCount+max(len(names), int(gate.Metrics["added"]))
		}
	}
	for _, topic := range reviewTopics {
		names := r.namesOf(topic.rules)
		add(topic.title, names, len(names))
	}
	add("Dependencies added", added, addedCount)
	if len(lines) > 0 {
		b.WriteString("\n### What to review\n\n" + strings.Join(lines, ""))
	}
}

// namesOf names the findings of some rules: by their test, if they have one, or else by their place.
func (r *Result) namesOf(rules []string) (names []string) {
	for _, gate := range r.Gates {
		for _, finding := range gate.Findings {
			if !slices.Contains(rules, finding.Rule) {
				continue
			}
			if test := finding.Fact("test"); test != "" {
				names = append(names, test)
			} else {
				names = append(names, finding.Place())
			}
		}
	}
	return names
}

func texts(value any) (list []string) {
	values, _ := value.([]any)
	for _, value := range values {
		list = append(list, fmt.Sprint(value))
	}
	return list
}
