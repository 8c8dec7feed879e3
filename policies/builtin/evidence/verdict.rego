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
deny contains {"rule": "gate-not-passed", "message": message} if {
	some gate in red_gates
	message := sprintf("gate %s has the verdict %s", [gate.name, gate.verdict])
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
