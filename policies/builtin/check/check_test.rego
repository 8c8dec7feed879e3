package uah.builtin.check_test

import data.uah.builtin.check

judged(verdicts) := {"gates": [{"name": verdict, "verdict": verdict, "judged": true} | some verdict in verdicts]}

unjudged := {"name": "lint", "verdict": "skipped", "judged": false}

test_passed_and_skipped_gates_pass if {
	decision := check.decision with input as judged(["pass", "skipped"])
	decision == {"deny": set(), "ask": set(), "warn": set(), "detail": {"verdict": "pass", "notes": set()}}
}

test_a_failure_outweighs_a_pass if {
	decision := check.decision with input as judged(["pass", "fail", "skipped"])
	decision.detail == {"verdict": "fail", "notes": set()}
	decision.deny == {{"rule": "gate-not-passed", "message": "gate fail did not pass"}}
}

test_an_error_outweighs_a_failure if {
	check.verdict == "error" with input as judged(["pass", "fail", "error"])
}

test_an_unknown_verdict_is_an_error if {
	check.verdict == "error" with input as judged(["pass", "maybe"])
}

test_gates_skipped_for_their_paths_pass if {
	decision := check.decision with input as {"gates": [unjudged]}
	decision.detail == {"verdict": "pass", "notes": {"No gate ran, because the change touches none of their paths."}}
	decision.deny == set()
}

test_nothing_to_measure_is_an_error if {
	idle := {"name": "tests", "verdict": "skipped", "judged": true}
	warned := {"name": "change-warnings", "plugin": "change-warnings", "verdict": "pass", "judged": true}
	met := object.union(warned, {"plugin": "merge-condition"})
	every gates in [[], [idle], [unjudged, idle], [idle, warned], [idle, met]] {
		decision := check.decision with input as {"gates": gates}
		decision.detail == {"verdict": "error", "notes": {"Nothing was measured, and that is not a pass."}}
		decision.deny == {{"rule": "nothing-measured", "message": "no gate found anything to measure"}}
	}
}
