# METADATA
# description: Whether a worker may take a step of the cycle, and where it leads. docs/cycle.md describes the input.
package uah.builtin.transition

decision := {"deny": deny, "ask": set(), "warn": warn, "detail": {
	"to": to,
	"holds": holds,
	"path": path,
	"measure": measure,
	"setbacks": setbacks,
	"wanted": wanted,
	"first": first,
	"command": own_command,
}}

# What has to be mended first comes first: a commit is of no use before stray files are put back.
_urgency := [
	"session-name", "state", "lock-held", "lock-lost", "reviewer-produced", "goal-changed", "frozen-file",
	"out-of-scope", "changed-in-review", "review-stale", "uncommitted",
]

# Mending after the review would cost another one.
_obstacles := deny | {reason | input.state == "verify"; some reason in warn}

default first := ""

first := array.concat(
	[reason.next | some rule in _urgency; some reason in _obstacles; reason.rule == rule],
	[reason.next | some reason in deny],
)[0]

command(verb) := command_for(verb, input.worker.name)

command_for(verb, worker) := sprintf("uah cycle %s --worker %s", [verb, _word(worker)])

_word(text) := text if {
	regex.match(`^\w[\w.@:+/-]*$`, text)
} else := sprintf("'%s'", [replace(text, "'", `'\''`)])

own_command := review_command(input.worker.name) if {
	input.action == "review"
} else := sprintf("%s --note '%s' --rollback 'how to undo them'", [command(input.action), wanted]) if {
	# Without a rollback, calls that reach beyond the source would be refused later.
	wanted != ""
	input.state == "plan"
	not has_rollback
} else := sprintf("%s --note '%s'", [command(input.action), wanted]) if {
	wanted != ""
} else := command(input.action)

has_rollback if input.cycle.rollback != ""

review_command(worker) := sprintf("%s --verdict approve --note 'what you checked'", [command_for("review", worker)])

listed(names) := concat(", ", names) if {
	count(names) <= 5
} else := sprintf("%s and %d more", [concat(", ", array.slice(names, 0, 5)), count(names) - 5])
