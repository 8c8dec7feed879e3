# METADATA
# title: Whether evidence passes
# description: |
#   Asked of a bundle whose checksums, chain and statement agree. An auditor adds
#   demands in package uah.evidence, with "uah evidence verify --policy".
package uah.builtin.evidence

# METADATA
# title: decision
# description: Every objection to the bundle, and what its reader should know.
# entrypoint: true
decision := {"deny": deny, "ask": set(), "warn": warn}

# METADATA
# title: gate-not-passed
# description: A failed check gives an authentic bundle that says so.
deny contains {"rule": "gate-not-passed", "message": sprintf("gate %s has the verdict %s", [gate.name, gate.verdict])} if {
	some gate in red_gates
}

# METADATA
# title: nothing-passed
# description: A check in which every gate was skipped has no red gate, and is no pass either.
deny contains {"rule": "nothing-passed", "message": "the check measured nothing"} if {
	count(red_gates) == 0
	not green
}

red_gates contains gate if {
	some gate in input.statement.gates
	not gate.verdict in {"pass", "skipped"}
}

green if {
	input.statement.verdict == "pass"
	input.statement.gates[_].verdict == "pass"
}

# METADATA
# title: partial
# description: Anyone can make a check pass by leaving out the gate that fails.
deny contains {"rule": "partial", "message": gap, "next": "to accept partial evidence, add --allow-partial"} if {
	not input.allow_partial
	some gap in gaps
}

# METADATA
# title: partial
# description: Partial evidence that was accepted still says what it lacks.
warn contains {"rule": "partial", "message": gap} if {
	input.allow_partial
	some gap in gaps
}

gaps contains sprintf("these gates were left out: %s", [concat(", ", input.statement.omitted)])

gaps contains "only the staged files were scanned for secrets" if input.statement.staged

# METADATA
# title: waiver
# description: A pass that rests on a waiver should not look like one that does not.
warn contains {"rule": "waiver", "message": sprintf("gate %s used a waiver: %s (until %s)", [w.gate, w.reason, w.expires])} if {
	some w in input.statement.waivers
}

# METADATA
# title: hooks-not-enforcing
# description: While hooks are paused or observing, a call goes ahead whatever the policies say.
warn contains {"rule": "hooks-not-enforcing", "message": sprintf("tool calls made while hooks were not enforcing: %d", [n])} if {
	n := input.statement.calls.unenforced
	n > 0
}

# METADATA
# title: history-lost
# description: The chain of a recovered journal holds, but the events that were lost are not in it.
warn contains {"rule": "history-lost", "message": "the journal was damaged and recovered, so events may be missing"} if {
	input.statement.cycle.recoveries > 0
}
