package uah.builtin.evidence

# METADATA
# title: waiver
# description: A pass that rests on a waiver should not look like one that does not.
warn contains {"rule": "waiver", "message": message} if {
	some w in input.statement.waivers
	message := sprintf("gate %s used a waiver: %s (until %s)", [w.gate, w.reason, w.expires])
}

# METADATA
# title: gate-warning
# description: A gate that passed may still have had something to say, such as a test that the change rewrote.
warn contains {"rule": "gate-warning", "message": message} if {
	some gate in input.gates
	gate.verdict == "pass"
	count(gate.warnings) > 0
	message := sprintf("gate %s passed with warnings: %s", [gate.name, some_of(gate.warnings)])
}

# METADATA
# title: check-note
# description: A check notes a waiver of the floor, a policy source out of reach, and a base with no rules of its own.
warn contains {"rule": "check-note", "message": note} if {
	some note in input.notes

	# The statement names the base.
	not startswith(note, "Changes are measured against")
}

# METADATA
# title: history-lost
# description: The chain of a recovered journal holds, but the events that were lost are not in it.
warn contains {"rule": "history-lost", "message": message} if {
	input.statement.cycle.recoveries > 0
	message := "the journal was damaged and recovered, so events may be missing"
}
