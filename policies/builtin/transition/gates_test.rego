package uah.builtin.transition_test

measured(verdict) := {
	"request": {"measured": true},
	"proof": {"verdict": verdict, "gates": [{"name": "tests", "verdict": verdict, "why": "because"}]},
}

test_leaving_test_always_runs_the_gates if decided(step("advance", "test", {})).detail.measure

test_a_stale_or_red_proof_is_measured_again if {
	decided({"work": {"tree": "other"}}).detail.measure
	decided({"proof": {"verdict": "fail"}}).detail.measure
}

test_red_gates_cost_a_correction_and_then_the_cycle if {
	decided(measured("fail")).detail.to == "correction"
	decided(object.union(measured("fail"), {"cycle": {"corrections": 1}})).detail.to == "failed"
}

test_gates_that_could_not_measure_are_no_pass if refused(measured("error")) == {"gates-error"}

test_a_tree_that_changed_under_the_gates_is_not_proved if {
	refused(object.union(measured("pass"), {"work": {"tree": "other"}})) == {"gates-stale"}
}

test_a_skipped_gate_meets_no_criterion if {
	refused({"proof": {"gates": [{"name": "tests", "verdict": "skipped"}]}}) == {"criterion-unmet"}
}
