package uah.builtin.tool

cycle_objection(rule, message, next) := {"rule": rule, "level": 1, "message": message, "next": next}

level_two_objection(rule, message, next) := {"rule": rule, "level": 2, "message": message, "next": next}

cycle_command(verb, worker) := sprintf("uah cycle %s --worker %s", [verb, worker]) if {
	regex.match(`^\w[\w.@:+/-]*$`, worker)
} else := sprintf("uah cycle %s --worker NAME", [verb])

# Reading, building and testing are open to everyone, in every state.
alters if count(input.cycle.edits) > 0

alters if input.effects.facts.commit

alters if routine_level == 2

is_producer(worker) if lower(worker) in {lower(producer) | some producer in input.cycle.producers}

foreign_session if input.cycle.claimed

foreign_session if not lower(input.session.worker) in {"", lower(input.cycle.holder)}

# METADATA
# title: cycle-session
# description: A session keeps the first name it used, so that a producer cannot become its own reviewer.
objections contains cycle_objection(
	"cycle-session",
	sprintf("This session works as %s, and cannot also be %s. A review needs a fresh session.", [first, name]),
	sprintf("give --worker %s; `uah cycle status` shows the next step", [first]),
) if {
	session := input.session
	first := [name | some name in array.concat([session.worker], session.acts_as); name != ""][0]
	some name in session.acts_as
	lower(name) != lower(first)
}

# METADATA
# title: cycle-lock
# description: Only the worker who has the lock changes the work. A session with no name counts as that worker's.
objections contains cycle_objection(
	"cycle-lock",
	sprintf("%s has the cycle's lock, and this session is not %s's.", [cycle.holder, cycle.holder]),
	sprintf("once the lock is free or has expired, take it with `%s`", [cycle_command("resume", input.session.worker)]),
) if {
	cycle := input.cycle
	cycle.holder != ""
	foreign_session
	alters
}

objections contains cycle_objection(
	"cycle-lock",
	sprintf("The lock is free, but %s has not taken it.", [worker]),
	sprintf("`%s`", [cycle_command("resume", worker)]),
) if {
	cycle := input.cycle
	cycle.holder == ""
	not cycle.state in {"paused", "blocked", "review"}
	worker := input.session.worker
	worker != ""
	not is_producer(worker)
	alters
}

# METADATA
# title: cycle-state
# description: No source changes before implement, and nothing changes during review or a pause.
objections contains cycle_objection(
	"cycle-state",
	sprintf("The cycle is in %s, and source changes only from implement on: %s.", [cycle.state, some_of(cycle.sources)]),
	"finish this state first; `uah cycle status` gives the command",
) if {
	cycle := input.cycle
	cycle.state in {"inspect", "plan", "design"}
	count(cycle.sources) > 0
}

objections contains cycle_objection("cycle-state", message, "`uah cycle status` gives the next command") if {
	cycle := input.cycle
	message := {
		"review": "The work is under review, and may not change until there is a verdict.",
		"paused": "The cycle is paused, so the work may not change until it is resumed.",
		"blocked": "The cycle is blocked, so the work may not change until it is resumed.",
	}[cycle.state]
	alters
}

objections contains cycle_objection(
	"cycle-state",
	sprintf("%s is not one of the work's producers, and so may change only documentation.", [worker]),
	sprintf("become one, and give up reviewing, with `%s --note TEXT`", [cycle_command("plan", worker)]),
) if {
	cycle := input.cycle
	cycle.state in {"document", "capitalise"}
	count(cycle.sources) > 0
	worker := [name | some name in [input.session.worker, cycle.holder]; name != ""][0]
	not is_producer(worker)
}

# METADATA
# title: cycle-rollback
# description: What reaches beyond the source needs a plan that says how to undo it.
objections contains level_two_objection(
	"cycle-rollback",
	"This call reaches beyond the source, and the cycle's plan has no rollback.",
	sprintf("say how to undo it with `%s --rollback TEXT`", [cycle_command("plan", cycle.holder)]),
) if {
	cycle := input.cycle
	not cycle.has_rollback
	routine_level == 2
}

# METADATA
# title: cycle-dry-run
# description: A level 2 command that has a dry run is rehearsed once in each cycle.
objections contains level_two_objection(
	"cycle-dry-run",
	sprintf("%s has not had a dry run in this cycle.", [run.command]),
	"run the same command with its dry-run flag, usually --dry-run; read what it would do; then make this call again",
) if {
	cycle := input.cycle
	some i, run in input.effects.runs
	run.has_dry_run
	not run.dry_run
	not i in cycle.rehearsed
	some kind in run.does
	routine[kind] == 2
}
