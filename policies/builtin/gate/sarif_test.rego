package uah.builtin.gate_test

import data.uah.builtin.gate

sarif_one_medium := {
	"plugin": "sarif",
	"config": {"fail_on": "high", "exit_codes": [1]},
	"command": {"args": ["scan"], "exit": 1},
	"metrics": {"critical": 0, "high": 0, "medium": 1, "low": 0, "results": 1},
	"findings": [{"rule": "r", "message": "m", "facts": {"severity": "medium"}}],
}

sarif_verdict(change) := verdict if {
	facts := object.union(sarif_one_medium, change)
	verdict := gate.decision.detail.verdict with input as facts
}

test_a_result_below_fail_on_passes if sarif_verdict({}) == "pass"

test_a_result_at_fail_on_fails if sarif_verdict({"config": {"fail_on": "medium"}}) == "fail"

test_a_suppressed_result_passes if {
	suppressed := {"rule": "r", "message": "m", "facts": {"severity": "high", "suppressed": true}}
	sarif_verdict({"findings": [suppressed]}) == "pass"
}

test_an_unlisted_result_fails if sarif_verdict({"metrics": {"high": 1}}) == "fail"

test_an_exit_code_with_no_result_fails if sarif_verdict({"metrics": {"results": 0}, "findings": []}) == "fail"
