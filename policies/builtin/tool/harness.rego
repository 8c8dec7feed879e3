package uah.builtin.tool

# METADATA
# title: disable-harness
# description: An agent may not switch off, approve for, or rewrite the record of what governs it.
objections contains objection(
	"disable-harness", 4, subjects,
	"Only a person may change what governs this agent: %s.",
	"carry on within the rules; `uah log` shows what was refused and why",
) if {
	subjects := input.effects.facts["disable-harness"]
}

# METADATA
# title: skip-hooks
# description: Git's hooks are checks that the repository's owners chose.
objections contains objection(
	"skip-hooks", 4, subjects,
	"This would bypass git's hooks: %s.",
	"fix what the hook reports, then run `git commit -m MESSAGE` again",
) if {
	subjects := input.effects.facts["skip-hooks"]
}

# METADATA
# title: edit-rules
# description: An agent may draft a goal where there is none. Any other change to the rules is a person's.
objections contains objection(
	"edit-rules", 3, subjects,
	"This would change the rules that govern this agent: %s.",
	"propose the change to a person; `uah goal check` prints the goal",
) if {
	subjects := input.effects.facts["edit-rules"]
}
