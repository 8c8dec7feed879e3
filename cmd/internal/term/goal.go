package term

import (
	"strings"

	"github.com/universal-agent-harness/uah/cue"
)

// GoalDraft is the result of "uah goal new".
type GoalDraft struct {
	Versioned
	File string `json:"file"`
	// Unfinished is true while the outcome is still to be written.
	Unfinished bool `json:"-"`
}

// Print names the file, and the next step.
func (v GoalDraft) Print(out *Stream) {
	next := "uah goal check"
	if v.Unfinished {
		next = "edit it, then: " + next
	}
	out.Printf("Wrote %s.\nnext: %s\n", v.File, next)
}

// GoalCheck is the result of "uah goal check".
type GoalCheck struct {
	Versioned
	Valid  bool        `json:"valid"`
	File   string      `json:"file"`
	Goal   *cue.Goal   `json:"goal"`
	Errors []cue.Error `json:"errors"`
	// Unmatched lists the excluded, frozen and risky patterns that match no file.
	Unmatched []string `json:"unmatched,omitempty"`
}

// Print shows a valid goal. The faults of another are told as an error.
func (v GoalCheck) Print(out *Stream) {
	if v.Valid {
		out.Printf("%s is %s.\n\n", v.File, Good.Of("valid"))
		out.Goal(v.Goal)
	}
	for _, pattern := range v.Unmatched {
		out.Printf("warning: %s matches no file today. Check its spelling and case; at any depth, it is **/NAME\n", pattern)
	}
}

// GoalInForce is the MCP server's reply about the goal, which is null where there is none.
type GoalInForce struct {
	Versioned
	Goal *cue.Goal `json:"goal"`
}

// GoalRetired is the result of "uah goal done".
type GoalRetired struct {
	Versioned
	Archived string `json:"archived"`
}

// Print says where the goal went.
func (v GoalRetired) Print(out *Stream) {
	out.Printf("Retired the goal to %s.\n", v.Archived)
}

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
