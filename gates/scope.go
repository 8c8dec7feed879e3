package gates

import (
	"path"
	"slices"

	"github.com/universal-agent-harness/uah/evidence/tree"
	"github.com/universal-agent-harness/uah/gates/internal/checkout"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// outOfScope describes each changed path that is frozen or that the goal's scope does not cover.
func (c *check) outOfScope() []sdk.Finding {
	var findings []sdk.Finding
	for _, change := range c.allChanges() {
		add := func(rule, where string) {
			findings = append(findings, sdk.Finding{Rule: rule, Path: change.Path, Message: change.Kind + ", but " + where})
		}
		unknown := slices.Contains(c.inner.Unknown, change.Path)
		switch {
		case c.Goal.Frozen.Match(change.Path):
			add("frozen-file", "frozen by the goal")
		case c.Goal.Scope.Exclude.Match(change.Path):
			add("out-of-scope", "excluded from the goal's scope")
		case unknown && checkout.Names(c.Goal.Frozen, change.Path):
			add("frozen-file", "it holds frozen files, which could not be compared with the base's")
		case unknown && checkout.Names(c.Goal.Scope.Exclude, change.Path):
			add("out-of-scope", "it holds excluded files, which could not be compared with the base's")
		case !c.Goal.Scope.Include.Match(change.Path):
			add("out-of-scope", "outside the goal's scope")
		}
	}
	return findings
}

// allChanges lists what has changed inside a submodule in place of the submodule itself, where that is known.
func (c *check) allChanges() []tree.Change {
	folders := map[string]bool{}
	for _, change := range c.inner.Changes {
		for folder := path.Dir(change.Path); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	return slices.DeleteFunc(slices.Concat(c.changes, c.inner.Changes), func(change tree.Change) bool { return folders[change.Path] })
}
