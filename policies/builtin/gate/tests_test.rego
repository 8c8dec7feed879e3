package uah.builtin.gate_test

import data.uah.builtin.gate

green_run(change) := object.union(
	{
		"plugin": "tests",
		"now": "2030-01-01T00:00:00Z",
		"command": {"args": ["run"], "exit": 0},
		"metrics": {"passed": 3, "failed": 0, "skipped": 0},
		"findings": [],
	},
	change,
)

waived_run(rule) := green_run({
	"command": {"exit": 1},
	"findings": [{"rule": rule, "message": "m"}],
	"waivers": [{"reason": "known", "expires": "2030-01-01"}],
})

silent_run(code) := green_run({
	"command": {"exit": code},
	"metrics": {"passed": 0},
	"findings": [{"rule": "no-report", "message": "m", "facts": {"advice": "a", "detail": ""}}],
})

test_green_tests_pass if {
	gate.verdict == "pass" with input as green_run({})
}

test_a_green_report_does_not_outweigh_the_exit_code if {
	gate.verdict == "fail" with input as green_run({"command": {"exit": 1}})
}

test_zero_tests_fail if {
	gate.verdict == "fail" with input as green_run({"metrics": {"passed": 0}})
}

test_only_skips_fail if {
	gate.verdict == "fail" with input as green_run({"metrics": {"passed": 0, "skipped": 3}})
}

test_a_failed_test_can_be_waived if {
	gate.verdict == "pass" with input as waived_run("test-failed")
}

test_a_failed_build_cannot_be_waived if {
	gate.verdict == "fail" with input as waived_run("build-failed")
}

test_unlisted_failures_cannot_be_waived if {
	gate.verdict == "fail" with input as object.union(waived_run("test-failed"), {"details": {"unlisted": 1}})
}

test_success_with_no_report_is_an_error if {
	gate.verdict == "error" with input as silent_run(0)
}

test_a_missing_runner_is_an_error if {
	gate.verdict == "error" with input as silent_run(127)
}

test_failure_with_no_report_fails if {
	gate.verdict == "fail" with input as silent_run(1)
}

test_a_launcher_that_exits_with_one_can_still_lack_its_runner if {
	said := {"command": {"not_found": {"line": "sh: 1: vitest: not found", "after": 9}}}
	decision := judged(object.union(silent_run(1), said))
	[decision.detail.verdict, decision.detail.summary] == ["error", "no results"]
	{reason.message | some reason in decision.deny} == {"the test runner could not be started: sh: 1: vitest: not found"}
}

test_a_missing_program_does_not_explain_a_failed_test if {
	command := {"args": ["npm"], "exit": 1, "not_found": {"line": "sh: 1: jq: not found", "after": 0}}
	verdict_on({"plugin": "tests", "command": command, "findings": [{"rule": "test-failed", "message": "m"}]}) == "fail"
}

test_a_failed_build_is_the_only_reason_given if {
	decision := judged(object.union(silent_run(127), {"findings": [{"rule": "build-failed", "message": "m"}]}))
	decision.deny == {{"rule": "build-failed", "message": "m"}}
}

with_coverage_findings(exit, passed) := {
	"plugin": "tests", "command": {"args": ["go"], "exit": exit},
	"metrics": {"passed": passed, "failed": 0, "skipped": 0},
	"findings": [
		{"rule": "uncovered-change", "path": "a.go", "line": 1, "message": "m"},
		{"rule": "not-in-coverage", "path": "b.go", "message": "m"},
	],
}

test_uncovered_lines_fail_nothing_by_themselves if {
	decision := judged(with_coverage_findings(0, 1))
	decision.detail.verdict == "pass"
	decision.warn == {{"rule": "not-in-coverage", "message": "diff_coverage leaves out b.go"}}
}

test_uncovered_lines_explain_neither_an_exit_code_nor_an_empty_run if {
	verdict_on(with_coverage_findings(1, 1)) == "fail"
	verdict_on(with_coverage_findings(0, 0)) == "fail"
}

after_results(passed, findings, line) := {
	"plugin": "tests", "findings": findings,
	"metrics": {"passed": passed, "failed": count(findings), "skipped": 0},
	"command": {"args": ["npm"], "exit": 1, "not_found": {"line": line, "after": 0}},
}

test_a_second_runner_that_is_missing_could_not_run if {
	verdict_on(after_results(1, [], "sh: 1: playwright: not found")) == "error"
}

test_a_missing_loader_is_no_failed_test if {
	failed := [{"rule": "test-failed", "message": "m"}]
	verdict_on(after_results(0, failed, "Cannot find package 'tsx' imported from")) == "error"
	verdict_on(after_results(1, failed, "Cannot find package 'tsx' imported from")) == "fail"
	verdict_on(after_results(0, failed, "sh: 1: jq: not found")) == "fail"
}

test_another_plugin_has_no_coverage_and_no_loader if {
	judged(object.union(with_coverage_findings(0, 1), {"plugin": "own.wasm"})).warn == set()
	verdict_on(object.union(after_results(0, [], "Cannot find package 'tsx'"), {"plugin": "own.wasm"})) == "fail"
}
