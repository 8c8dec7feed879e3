package term

import (
	"strings"

	"github.com/universal-agent-harness/uah/cue"
)

// Goal prints what a goal asks for.
func (s *Stream) Goal(goal *cue.Goal) {
	s.Printf("%s: %s\n", Strong.Of(goal.ID), goal.Outcome)
	row := func(label string, values ...string) {
		if len(values) > 0 {
			s.Printf("  %-11s %s\n", Faint.Of(label), strings.Join(values, ", "))
		}
	}
	row("in scope", goal.Scope.Include...)
	row("excluded", goal.Scope.Exclude...)
	row("frozen", goal.Frozen...)
	for _, criterion := range goal.Acceptance {
		if criterion.Gate != "" {
			row("acceptance", criterion.ID+": gate "+criterion.Gate+" passes")
		} else {
			row("acceptance", criterion.ID+": the reviewer confirms that "+criterion.Review)
		}
	}
	for _, risk := range goal.Risks {
		row("risk", risk.ID+": "+strings.Join(append(risk.Commands, risk.Paths...), ", "))
	}
	for _, constraint := range goal.Constraints {
		row("constraint", constraint)
	}
}
