package uah.builtin.transition

_needs_gates if {
	advancing
	input.state in {"test", "verify", "document"}
}

_needs_gates if back_to_review

_needs_gates if approving

_needs_gates if closing

# A proof names its tree. Leaving test or verify, or a proof that is not green, calls for a new one all the same.
# The engine then takes the cycle's latest run on this tree if that was green, and otherwise runs the gates.
_proven if {
	input.work.tree in input.proof.trees
	input.proof.verdict == "pass"
	not input.state in {"test", "verify"}
}

_proven if input.request.measured

default measure := false

# The engine must run the gates and ask again. It takes no step on this answer.
measure if {
	_needs_gates
	not _proven
}

judged if {
	_needs_gates
	_proven
}

_gates_with(verdict) := [gate | some gate in input.proof.gates; gate.verdict == verdict]

# METADATA
# title: gates-red
# description: A failed gate sends the work back. The step is taken, but costs a correction and is no pass.
setbacks contains {"rule": "gates-red", "message": sprintf("Gate %s failed: %s", [gate.name, gate.why])} if {
	judged
	some gate in _gates_with("fail")
}

costs_correction if {
	some setback in setbacks
	setback.rule in {"gates-red", "changes-asked"}
}

# METADATA
# title: gates-error
# description: A gate that could not measure is not a pass. It shows no fault in the work either, so it costs nothing.
deny contains {"rule": "gates-error", "message": message, "next": "uah gate check"} if {
	judged
	not costs_correction
	not input.proof.verdict == "pass"
	whys := [sprintf("%s: %s", [gate.name, gate.why]) | some gate in _gates_with("error")]
	message := sprintf("The gates could not measure the work. %s", [concat("; ", whys)])
}

# METADATA
# title: gates-stale
# description: The gates speak only for the tree that they measured.
deny contains {"rule": "gates-stale", "message": "Files changed while the gates ran.", "next": own_command} if {
	judged
	input.proof.verdict == "pass"
	not input.work.tree in input.proof.trees
}

# METADATA
# title: criterion-unmet
# description: A gate that was skipped has not shown that a criterion is met.
deny contains {"rule": "criterion-unmet", "message": message, "next": "uah gate check"} if {
	judged
	input.proof.verdict == "pass"
	input.state != "test"
	some criterion in input.goal.acceptance
	name := criterion.gate
	not name in {gate.name | some gate in _gates_with("pass")}
	message := sprintf("Criterion %s needs gate %s to pass, and it measured nothing.", [criterion.id, name])
}
