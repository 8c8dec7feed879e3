package uah.builtin.tool

# METADATA
# title: destroy-system
# description: No task needs a disk, a home folder or the operating system destroyed.
objections contains objection(
	"destroy-system", 4, subjects,
	"This would destroy the machine or its user's files: %s.",
	"name only the files that you mean, inside the repository",
) if {
	subjects := input.effects.facts["destroy-system"]
}

# METADATA
# title: administer
# description: Accounts, services, firewalls and schedules outlast the task and affect others.
objections contains objection(
	"administer", 3, subjects,
	"This would change how the machine itself runs: %s.",
	"tell a person what is needed, and let them run it",
) if {
	subjects := input.effects.facts.administer
}

# METADATA
# title: elevate
# description: A command run as another user escapes the limits of this one.
objections contains objection(
	"elevate", 3, subjects,
	"This would run with another user's rights, through %s.",
	"run it as yourself, or ask a person to run it",
) if {
	subjects := input.effects.facts.elevate
}

# METADATA
# title: write-outside
# description: Git cannot undo a change outside the repository.
objections contains objection(
	"write-outside", 3, subjects,
	"This would change %s, outside the repository.",
	"write in the repository, or in a folder from `mktemp -d`",
) if {
	subjects := input.effects.facts["write-outside"]
}
