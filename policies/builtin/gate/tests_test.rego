package uah.builtin.gate_test

import data.uah.builtin.gate

tests_green := {
	"plugin": "tests",
	"now": "2030-01-01T00:00:00Z",
	"command": {"args": ["run"], "exit": 0},
	"metrics": {"passed": 3, "failed": 0, "skipped": 0},
	"findings": [],
}

tests_verdict(change) := verdict if {
	facts := object.union(tests_green, change)
	verdict := gate.decision.detail.verdict with input as facts
}

tests_waived(rule) := {
	"command": {"exit": 1},
	"findings": [{"rule": rule, "message": "m"}],
	"waivers": [{"reason": "known", "expires": "2030-01-01"}],
}

tests_no_report(code) := {
	"command": {"exit": code},
	"metrics": {"passed": 0},
	"findings": [{"rule": "no-report", "message": "m", "facts": {"advice": "a", "detail": ""}}],
}

test_green_tests_pass if tests_verdict({}) == "pass"

test_a_green_report_does_not_outweigh_the_exit_code if tests_verdict({"command": {"exit": 1}}) == "fail"

test_zero_tests_fail if tests_verdict({"metrics": {"passed": 0}}) == "fail"

test_only_skips_fail if tests_verdict({"metrics": {"passed": 0, "skipped": 3}}) == "fail"

test_a_failed_test_can_be_waived if tests_verdict(tests_waived("test-failed")) == "pass"

test_a_failed_build_cannot_be_waived if tests_verdict(tests_waived("build-failed")) == "fail"

test_unlisted_failures_cannot_be_waived if {
	tests_verdict(object.union(tests_waived("test-failed"), {"details": {"unlisted": 1}})) == "fail"
}

test_no_report_is_an_error_unless_the_command_ran_and_failed if {
	[tests_verdict(tests_no_report(code)) | some code in [0, 127, 1]] == ["error", "error", "fail"]
}
