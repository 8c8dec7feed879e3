package uah.builtin.transition

# The gates are the artefact of test and verify.
_artefacts := {
	"inspect": "what you found in the code",
	"plan": "the steps you will take",
	"design": "how the change fits, and what you ruled out",
	"implement": "what you changed",
	"correction": "the cause, and how you will mend it",
	"document": "which docs you changed, or why none",
}

default wanted := ""

wanted := _artefacts[input.state] if {
	advancing
	not back_to_review
}

# METADATA
# title: artefact
# description: Each state leaves something that the next worker and the reviewer can read.
deny contains {"rule": "artefact", "message": message, "next": own_command} if {
	wanted != ""
	input.request.note == ""
	message := sprintf("Leaving %s needs a --note or a --file: %s.", [input.state, wanted])
}

# METADATA
# title: reason
# description: Whoever comes next must know why the work stopped or its rules changed.
deny contains {"rule": "reason", "message": sprintf("To %s, say why.", [input.action]), "next": next} if {
	input.action in {"pause", "block", "abort", "amend"}
	in_place
	input.request.note == ""
	next := sprintf("%s --reason 'why'", [command(input.action)])
}
