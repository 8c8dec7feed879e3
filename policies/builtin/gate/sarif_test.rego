package uah.builtin.gate_test

import data.uah.builtin.gate

one_medium(change) := object.union(
	{
		"plugin": "sarif",
		"config": {"fail_on": "high", "exit_codes": [1]},
		"command": {"args": ["scan"], "exit": 1},
		"metrics": {"critical": 0, "high": 0, "medium": 1, "low": 0, "results": 1},
		"findings": [{"rule": "r", "message": "m", "facts": {"severity": "medium"}}],
	},
	change,
)

test_a_result_below_fail_on_passes if {
	gate.verdict == "pass" with input as one_medium({})
}

test_a_result_at_fail_on_fails if {
	[gate.verdict, gate.failing] == ["fail", {0}] with input as one_medium({"config": {"fail_on": "medium"}})
}

test_a_suppressed_result_passes if {
	suppressed := {"rule": "r", "message": "m", "facts": {"severity": "high", "suppressed": true}}
	gate.verdict == "pass" with input as one_medium({"findings": [suppressed]})
}

test_an_unlisted_result_fails if {
	gate.verdict == "fail" with input as one_medium({"metrics": {"high": 1}})
}

test_an_exit_code_with_no_result_fails if {
	gate.verdict == "fail" with input as one_medium({"metrics": {"results": 0}, "findings": []})
}

test_an_exit_code_that_does_not_mean_results_fails if {
	gate.verdict == "fail" with input as one_medium({"command": {"exit": 2}})
}
