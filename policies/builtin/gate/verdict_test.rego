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

test_an_idle_gate_is_skipped_whatever_it_left_behind[i] if {
	some i, facts in [
		{"plugin": "command"},
		{"missing": [{"path": "report.xml"}]},
		{"findings": [{"rule": "r", "message": "m"}]},
	]
	verdict_on(object.union(facts, {"idle": "no tests", "auto": true})) == "skipped"
}

test_there_is_no_verdict_until_errors_and_failures_are_known if {
	not gate.verdict with gate.errors as []
	not gate.verdict with gate.failures as []
}

test_a_summary_is_text_about_a_run_that_worked if {
	judged({"details": {"summary": 1}}).detail.summary == ""
	judged({"plugin": "command", "command": {"args": ["make"]}, "errors": [{"rule": "timeout"}]}).detail.summary == ""
}

test_findings_that_were_not_judged_are_counted if judged({"unlisted": 3}).detail.details == {"unjudged": 3}

# provoking holds what draws a ruling from each built-in check.
provoking := {
	"plugin": "another", "distribution": "public", "command": {"args": ["run"], "exit": 0},
	"config": {
		"allow": ["MIT"], "strict": true, "base": "main", "changed": 1, "goal": "g", "exit_codes": [1], "accept": [],
		"claims": {"c": {"status": "operational", "gates": []}},
	},
	"metrics": {"forbidden": 99, "passed": 0, "failed": 0, "skipped": 0, "results": 1, "high": 99, "docs": 1},
	"details": {"unlisted": 1, "summary": "s", "comparison": {"primary": "mrr", "metrics": {"mrr": interval(-2, -1)}}},
	"findings": [{"rule": rule, "path": "a", "message": "m", "facts": facts} |
		facts := {
			"secret": true, "agrees": false, "phrase": "safe", "options": [["ISC"]],
			"severity": "high", "advice": "a",
		}
		some rule in [
			"forbidden-phrase", "forbidden-result", "no-licence", "unreadable-list",
			"not-scanned", "unreadable", "no-report", "component-licence",
		]
	],
}

test_no_check_rules_on_the_report_of_another[i] if {
	some i, change in [{}, {"findings": []}, {"config": {"accepted": true}}]
	judged(object.union(provoking, change)) == judged({"details": {"summary": "s"}})
}

test_no_check_explains_or_advises_on_the_failure_of_another if {
	exited := judged(object.union(provoking, {"command": {"exit": 1}}))
	[exited.detail.verdict, exited.detail.next] == ["fail", set()]
	judged(object.union(provoking, {"plugin": "own.wasm"})).detail.next == set()
}
