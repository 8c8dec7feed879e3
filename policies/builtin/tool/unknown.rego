package uah.builtin.tool

# METADATA
# title: unknown-program
# description: Nothing is known of what the program does, so it cannot be called harmless.
objections contains {
	"rule": "unknown-program",
	"message": sprintf("uah does not know what %s does.%s", [run.command, unknown_remark(run)]),
	"next": sprintf("a person can give it a level in .uah/profile.cue: permissions: programs: %q: 1", [run.command]),
} if {
	input.effects.facts["unknown-program"] # for speed
	some run in input.effects.runs
	"unknown-program" in run.does
	not has_level(run)
	not approved_before(run)
	not held_harmless(run)
}

# METADATA
# title: unknown-tool
# description: The tool's name and arguments do not say what it changes.
objections contains {
	"rule": "unknown-tool",
	"message": sprintf("uah does not know what the tool %s does.", [tools[0]]),
	"next": sprintf("a person can give it a level in .uah/profile.cue: permissions: tools: %q: 1", [tools[0]]),
} if {
	tools := input.effects.facts["unknown-tool"]
	not profile_names_tool
}

# METADATA
# title: unresolved
# description: What cannot be worked out before the call runs is not waved through.
objections contains {
	"rule": "unresolved",
	"message": sprintf("Without running the call, uah cannot work out %s.", [some_of(subjects)]),
	"next": "write the command with its paths and programs spelt out, in separate calls if need be",
} if {
	unresolved := input.effects.facts.unresolved
	subjects := [subject | some subject in unresolved; not subject in guarded_reads]
	count(subjects) > 0
}

default guarded_reads := []

# Whichever file a name turns out to be, the plan keeps secrets from the command, as it does from any script.
guarded_reads := input.effects.unknown_reads if {
	input.confinement.tier == "full"
	not input.permissions.rules.unresolved
	not input.permissions.levels.unknown
	not input.effects.facts.contact
	not input.effects.facts.elevate
	not input.effects.facts.administer
	every run in input.effects.runs {
		not leaves_confinement(run)
	}
}

unknown_remark(run) := sprintf(" It is told to %s.", [verb]) if {
	verb := run.verb
} else := " A yes also covers its later calls in this worktree." if {
	input.approved_programs
} else := ""

# A person is asked once for a program, but each time that it is told to destroy or release something.
approved_before(run) if {
	run.command in input.approved_programs
	not run.verb
	intended({"rule": "unknown-program"}) != "deny"
}

# The narrow plan leaves an unknown program nothing to break that undo cannot bring back.
held_harmless(run) if {
	narrow_plan_answers
	not run.verb
	not leaves_confinement(run)
}

narrow_plan_answers if {
	input.confinement.tier == "full"
	input.undo.snapshot
	not input.permissions.rules["unknown-program"]
	not input.permissions.levels.unknown
}

leaves_confinement(run) if run.remote

# A terminal multiplexer's server starts the program, and that may be running already.
leaves_confinement(run) if {
	some wrapper in run.wrappers
	split(wrapper, " ")[0] in {"tmux", "screen"}
}

has_level(run) if {
	some name, _ in input.permissions.programs
	some line in [run.command, concat(" ", array.concat([run.program], run.args))]
	starts_with_words(line, name)
}

profile_names_tool if {
	some pattern, _ in input.permissions.tools
	glob.match(pattern, null, input.call.tool)
}
