package uah.builtin.gate_test

bounded(value, limit) := judged({"metrics": {"score": value}, "config": {"thresholds": {"score": limit}}})

test_a_bare_number_is_a_minimum if {
	bounded(0.73333, 0.8).deny == {{"rule": "threshold", "message": "score is 0.7333, below the minimum of 0.8"}}
	bounded(0.8, 0.8).detail.verdict == "pass"
}

test_a_maximum if {
	bounded(3, {"max": 2}).deny == {{"rule": "threshold", "message": "score is 3, above the maximum of 2"}}
	bounded(0, {"min": 0, "max": 0}).detail.verdict == "pass"
}

test_a_near_miss_fails_and_is_not_rounded_away if {
	bounded(0.79999, 0.8).deny == {{"rule": "threshold", "message": "score is 0.79999, below the minimum of 0.8"}}
	bounded(0.7999999999999999, 0.8).detail.verdict == "pass"
}

test_a_threshold_on_no_metric_is_an_error if {
	verdict_on({"metrics": {"score": 1}, "config": {"thresholds": {"scor": 1}}}) == "error"
}

test_a_threshold_on_changed_lines_needs_a_change if {
	facts := {"plugin": "tests", "config": {"thresholds": {"diff_coverage": 80}}}
	judged(facts).deny == {{"rule": "no-change", "message": "diff_coverage needs a change to measure: add --base"}}
	{reason.rule | some reason in judged(object.union(facts, {"change": {}})).deny} == {"unknown-metric"}
}

test_no_other_threshold_needs_a_change if {
	every case in [["tests", "coverage"], ["own.wasm", "diff_size"]] {
		decision := judged({"plugin": case[0], "config": {"thresholds": {case[1]: 80}}})
		{reason.rule | some reason in decision.deny} == {"unknown-metric"}
	}
}
