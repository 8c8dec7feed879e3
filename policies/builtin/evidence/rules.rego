package uah.builtin.evidence

import data.uah.builtin.shared

# METADATA
# title: rules-accepted
# description: With --accept-rules a change is judged by rules that it wrote itself.
warn contains {"rule": "rules-accepted", "message": message} if {
	some gate in input.gates
	gate.plugin == "rules-changed"
	gate.verdict == "pass"
	message := "the change alters the rules, and with --accept-rules it was checked under its own"
}

# METADATA
# title: tests-accepted
# description: With --accept-tests a change passes although it drops or rewrites tests that it breaks.
warn contains {"rule": "tests-accepted", "message": message} if {
	some gate in input.gates
	gate.plugin == "integrity"
	count(gate.details.accepted) > 0
	message := "the change drops or rewrites tests that it breaks, and that was accepted with --accept-tests"
}

# METADATA
# title: rules-amended
# description: The work of an amended cycle began under other rules than those that it met.
warn contains {"rule": "rules-amended", "message": message} if {
	n := input.statement.cycle.amendments
	n > 0
	message := sprintf("amendments to the goal or the rules during the cycle: %d", [n])
}

# METADATA
# title: goal-template
# description: A goal that states no outcome gives the reader nothing to hold the work against.
warn contains {"rule": "goal-template", "message": message} if {
	shared.outcome_unwritten(input.goal)
	message := "the goal's outcome still has the template's text, so it does not say what was asked for"
}
