package uah.builtin.transition

_keep_or_revert := "Put that back, or have a person approve it with uah cycle amend."

# METADATA
# title: out-of-scope
# description: Only the files of the goal's scope may differ from where the work began.
_faults contains {"rule": "out-of-scope", "message": message, "next": command("revert")} if {
	count(input.work.out_of_scope) > 0
	message := sprintf("Changed, but outside the goal's scope: %s. %s", [listed(input.work.out_of_scope), _keep_or_revert])
}

# METADATA
# title: frozen-file
# description: The goal's frozen files, and the files of rules, must be as they were hashed.
_faults contains {"rule": "frozen-file", "message": message, "next": command("revert")} if {
	count(input.work.frozen_changed) > 0
	message := sprintf("Changed, but frozen: %s. %s", [listed(input.work.frozen_changed), _keep_or_revert])
}

# METADATA
# title: goal-changed
# description: An edit to the goal has no effect until it is approved, and must not be retired unnoticed.
_faults contains {"rule": "goal-changed", "message": message, "next": command("revert")} if {
	input.work.goal_changed
	message := sprintf("The goal's file was edited, and the frozen goal still applies. %s", [_keep_or_revert])
}

deny contains fault if {
	closing
	some fault in _faults
}

# METADATA
# title: uncommitted
# description: Evidence names a commit, so the tree that is closed must be one.
deny contains {"rule": "uncommitted", "message": message, "next": next} if {
	closing
	count(input.work.uncommitted) > 0
	message := sprintf("Not committed: %s.", [listed(input.work.uncommitted)])
	next := sprintf("%sgit add -A -- :/ ':/!.uah/goal.*' && git commit -m %s", [_submodule_first, input.goal.id])
}

# METADATA
# title: corrections
# description: Corrections that earlier cycles spent on the same goal count too.
deny contains {"rule": "corrections", "message": message, "next": amend_command} if {
	closing
	input.cycle.corrections > input.goal.limits.corrections
	message := sprintf(
		"%d corrections were spent, and the goal's limits.corrections allows %d.",
		[input.cycle.corrections, input.goal.limits.corrections],
	)
}

# METADATA
# title: work-unknown
# description: Without the state of the files, no other rule of closure could object.
deny contains {"rule": "work-unknown", "message": "The worktree was not looked at.", "next": own_command} if {
	closing
	not input.work.tree
}

# What would stop closure is a warning before it, so that nobody learns of it last.
warn contains fault if {
	not closing
	some fault in _faults
}

amend_command := sprintf("%s --reason 'why'", [command("amend")])

default _submodule_first := ""

_submodule_first := sprintf("commit the work in the submodule %s, then: ", [input.work.uncommitted_in])
