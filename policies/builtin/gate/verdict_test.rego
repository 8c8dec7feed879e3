package uah.builtin.gate_test

import data.uah.builtin.gate

# judged is the decision on a team's plugin that measured these facts.
judged(facts) := decision if {
	defaults := {
		"plugin": "own.wasm", "auto": false, "now": "2030-06-15T23:59:59Z", "config": {}, "waivers": [],
		"files": {}, "metrics": {}, "details": {}, "findings": [],
	}

	decision := gate.decision with input as object.union(defaults, facts)
}

verdict_on(facts) := judged(facts).detail.verdict

test_a_clean_report_passes if {
	decision := judged({"details": {"summary": "all well"}})
	[decision.detail.verdict, decision.detail.summary, decision.deny] == ["pass", "all well", set()]
}

test_an_error_outweighs_a_failure_and_denies if {
	crash := {"rule": "plugin-failed", "message": "crashed"}
	decision := judged({"errors": [crash], "findings": [{"rule": "r", "message": "m"}]})
	[decision.detail.verdict, decision.deny] == ["error", {crash}]
}

test_only_a_gate_that_nobody_asked_for_is_skipped if {
	verdict_on({"idle": "no tests", "auto": true}) == "skipped"
	verdict_on({"idle": "no tests"}) == "error"
}

test_a_missing_report_never_passes if {
	missing := [{"role": "reports", "path": "r.xml"}]
	verdict_on({"missing": missing, "files": {"reports": 1}}) == "error"
	verdict_on({"missing": missing, "detected": true}) == "error"
	verdict_on({"missing": missing, "command": {"args": ["make"], "exit": 2}}) == "fail"
}

test_a_detected_command_need_not_write_every_report_it_might if {
	verdict_on({"missing": [{"role": "reports", "path": "r.xml"}], "detected": true, "files": {"reports": 1}}) == "pass"
}

test_findings_that_were_not_judged_cannot_pass if verdict_on({"unlisted": 1}) == "error"
