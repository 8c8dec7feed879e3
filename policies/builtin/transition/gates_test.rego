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

test_only_some_steps_need_a_fresh_proof[i] if {
	some i, [changes, measure] in [
		[step("advance", "document", {}), true],
		[step("advance", "review", {"work": {"content": "other"}}), true],
		[reviewing("reviewer", {}), true],
		[reviewing("reviewer", {"request": {"verdict": "changes"}}), false],
		[step("advance", "plan", {}), false],
		[step("pause", "test", {}), false],
	]
	decided(object.union(changes, {"proof": {"trees": ["older"]}})).detail.measure == measure
}

test_a_step_that_needs_no_proof_ignores_it[verdict] if {
	some verdict in ["fail", "error", "skipped"]
	gates := [{"name": "tests", "verdict": verdict, "why": "because"}]
	every proof in [{"verdict": verdict, "gates": gates}, {"gates": gates}] {
		decision := decided(step("advance", "plan", {"request": {"measured": true}, "proof": proof}))
		[decision.deny, decision.detail.to] == [set(), "implement"]
	}
}

test_a_bad_proof_is_answered_once if {
	refused(measured("fail")) == set()
	refused(object.union(measured("error"), {"work": {"tree": "other"}})) == {"gates-error"}
}

test_criteria_are_not_yet_demanded_at_test if {
	skipped := {"request": {"measured": true}, "proof": {"gates": [{"name": "tests", "verdict": "skipped"}]}}
	refused(step("advance", "test", skipped)) == set()
}
