package rules

import "github.com/universal-agent-harness/uah/evidence/tree"

// IsStray reports whether a change lies outside the goal's scope. Before edition 2, what a
// build may have left in a submodule does so only if the goal excludes it.
func IsStray(r *Rules, file tree.ChangedFile) bool {
	scope := r.Goal.Scope
	if scope.Exclude.Match(file.Path) || file.MayHold(scope.Exclude) {
		return true
	}
	return !scope.Include.Match(file.Path) && (!file.Loose || r.Profile.Edition >= 2)
}
