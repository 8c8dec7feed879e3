package uah.builtin.tool

# METADATA
# title: unknown-program
# description: Nothing is known of what the program does, so it cannot be called harmless.
objections contains {
	"rule": "unknown-program",
	"message": sprintf("uah does not know what %s does.", [command]),
	"next": sprintf("a person can give it a level in .uah/profile.cue: permissions: programs: %q: 1", [command]),
} if {
	commands := input.effects.facts["unknown-program"]
	some command in commands
	some run in input.effects.runs
	run.command == command
	not has_level(run)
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
	subjects := input.effects.facts.unresolved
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
