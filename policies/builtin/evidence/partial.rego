package uah.builtin.evidence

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
