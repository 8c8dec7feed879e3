package uah.builtin.tool

# METADATA
# title: run-download
# description: Nobody has read the code, and its server can change it at any time.
objections contains objection(
	"run-download", 3, subjects,
	"This would run downloaded code, through %s.",
	"install it with a package manager, or save it with `curl -fsSLo /tmp/script https://example.com/script` and read it",
) if {
	subjects := input.effects.facts["run-download"]
}

# METADATA
# title: run-decoded
# description: Encoded code hides what it does from people and rules alike.
objections contains objection(
	"run-decoded", 3, subjects,
	"This would run decoded text as code, through %s.",
	"write the command in plain text",
) if {
	subjects := input.effects.facts["run-decoded"]
}
