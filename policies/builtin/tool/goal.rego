package uah.builtin.tool

# METADATA
# title: out-of-scope
# description: The goal says which files its work may change.
objections contains objection(
	"out-of-scope", 1, subjects,
	"The goal's scope does not include %s.",
	"keep to the scope that `uah goal check` lists, use the temp folder for scratch files, or ask a person to widen it",
) if {
	subjects := input.effects.facts["out-of-scope"]
}

# METADATA
# title: excluded-path
# description: The goal takes these files out of its scope.
objections contains objection(
	"excluded-path", 1, subjects,
	"The goal excludes %s from its scope.",
	"leave those alone and name only files in the scope that `uah goal check` lists, or ask a person to widen it",
) if {
	subjects := input.effects.facts["excluded-path"]
}

# METADATA
# title: frozen-file
# description: Closure checks frozen files against their hashes, so a change now would only fail later.
objections contains objection(
	"frozen-file", 1, subjects,
	"The goal freezes %s.",
	"change the code instead; if a frozen file is wrong, say so and stop",
) if {
	subjects := input.effects.facts["frozen-file"]
}

# METADATA
# title: goal-risk
# description: The goal names paths and commands that need a person's approval.
objections contains objection(
	"goal-risk", 3, subjects,
	"The goal marks %s as a risk.",
	"say what you mean to do and why, and ask a person to approve it",
) if {
	subjects := input.effects.facts["goal-risk"]
}
