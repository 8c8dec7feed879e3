package rules

import (
	"slices"

	"github.com/universal-agent-harness/uah/cue"
	"github.com/universal-agent-harness/uah/engine/internal/home"
)

// RedactGoal takes the secrets out of a goal's prose, which goes into handoffs and evidence.
func RedactGoal(written *cue.Goal) *cue.Goal {
	if written == nil {
		return nil
	}
	goal := *written
	goal.Outcome, goal.Acceptance = home.RedactTyped(goal.Outcome), slices.Clone(goal.Acceptance)
	for i, criterion := range goal.Acceptance {
		goal.Acceptance[i].Review = home.RedactTyped(criterion.Review)
	}
	goal.Constraints, goal.Capitalise = redactProse(goal.Constraints), redactProse(goal.Capitalise)
	return &goal
}

// ShownGoal also redacts a goal's patterns, which must stay exact wherever they are matched.
func ShownGoal(exact *cue.Goal) *cue.Goal {
	goal := RedactGoal(exact)
	if goal == nil {
		return nil
	}
	goal.Scope.Include, goal.Scope.Exclude, goal.Frozen = redactAll(goal.Scope.Include), redactAll(goal.Scope.Exclude), redactAll(goal.Frozen)
	goal.Claims.Forbidden, goal.Risks = redactAll(goal.Claims.Forbidden), slices.Clone(goal.Risks)
	for i, risk := range goal.Risks {
		goal.Risks[i].Paths, goal.Risks[i].Commands = redactAll(risk.Paths), redactAll(risk.Commands)
	}
	return goal
}

func redactAll[List ~[]string](list List) List {
	list = slices.Clone(list)
	for i, text := range list {
		list[i] = home.Redact(text)
	}
	return list
}

func redactProse(list []string) []string {
	list = slices.Clone(list)
	for i, text := range list {
		list[i] = home.RedactTyped(text)
	}
	return list
}
