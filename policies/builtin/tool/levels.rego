package uah.builtin.tool

# The facts that raise a call's level without drawing an objection. The rest are level 0.
routine := {
	"build": 1,
	"edit": 1,
	"commit": 1,
	"draft-goal": 1,
	"signal": 1,
	"install": 2,
	"configure": 2,
	"local-infra": 2,
	"migrate": 2,
	"push": 2,
	"collaborate": 2,
	"upload": 2,
	"expose": 2,
}

level := max({reason.level | some reason in objections} | {routine_level})

routine_level := max((({routine[kind] | some kind, _ in input.effects.facts} | {n | some [_, n] in declared}) | {0}))

# METADATA
# title: level
# description: A profile can object to a whole level that is allowed by default, or put a program or tool at one.
# scope: rule
objections contains {
	"rule": "level",
	"level": routine_level,
	"message": sprintf("This call is level %d, and the profile says %q for that level.", [routine_level, choice]),
	"next": "do without it, or ask a person",
} if {
	# Read first, so that OPA's index skips this rule for a profile that sets no levels.
	# regal ignore:defer-assignment
	levels := input.permissions.levels
	routine_level < 3
	choice := levels[format_int(routine_level, 10)]
}

objections contains {
	"rule": "level",
	"level": n,
	"message": sprintf("The profile puts %s at level %d.", [name, n]),
	"next": "do without it, or ask a person",
} if {
	some [name, n] in declared
	n >= 3
}

# declared pairs each of the call's programs and tools that the profile names with the level that it gives.
declared contains [name, n] if {
	programs := input.permissions.programs
	some name, n in programs
	some run in input.effects.runs
	starts_with_words(concat(" ", array.concat([run.program], run.args)), name)
}

declared contains [name, n] if {
	programs := input.permissions.programs
	some subjects in input.effects.facts
	some name in subjects
	n := programs[name]
}

declared contains [input.call.tool, n] if {
	tools := input.permissions.tools
	some pattern, n in tools
	glob.match(pattern, null, input.call.tool)
}

starts_with_words(line, words) if startswith(concat("", [line, " "]), concat("", [words, " "]))
