package uah.builtin.gate_test

import data.uah.builtin.gate

test_a_command_gate_is_its_exit_code if {
	verdict_on({"plugin": "command", "command": {"args": ["make", "lint"], "exit": 0}}) == "pass"
	failed := judged({"plugin": "command", "command": {"args": ["make", "lint"], "exit": 2}})
	failed.deny == {{"rule": "command-failed", "message": "make exited with status 2"}}
}

test_a_command_that_did_not_run_is_an_error if verdict_on({"plugin": "command"}) == "error"

test_a_waiver_does_not_excuse_an_exit_code if {
	waiver := {"reason": "r", "expires": "2099-01-01"}
	verdict_on({"command": {"args": ["make"], "exit": 1}, "waivers": [waiver]}) == "fail"
}

test_the_summary_is_the_command if {
	judged({"plugin": "command", "command": {"args": ["make", "lint"], "exit": 0}}).detail.summary == "make lint"
}

test_a_command_may_fail_for_want_of_work if {
	gate.deny == set() with input as {"idle": "no tests", "command": {"args": ["pytest"], "exit": 5}}
}

missed(exit, after) := {
	"plugin": "command",
	"command": {"args": ["pnpm"], "exit": exit, "not_found": {"line": "sh: 1: eslint: not found", "after": after}},
}

test_a_command_that_ends_on_a_missing_program_could_not_run if {
	judged(missed(1, 3)).deny == {{
		"rule": "program-missing",
		"message": "a program could not be started: sh: 1: eslint: not found",
		"next": "install the project's tools",
	}}
	verdict_on(missed(127, 20)) == "error"
}

test_a_command_that_went_on_after_a_missing_program_fails if verdict_on(missed(1, 4)) == "fail"

test_a_denial_is_shown_though_the_command_passes if {
	decision := judged({"plugin": "command", "command": {"args": ["make"], "exit": 0, "refused": "reading .env"}})
	[decision.detail.verdict, decision.warn] == ["pass", {{"rule": "command-refused", "message": "reading .env"}}]
}

test_a_command_whose_project_is_not_checked_out_is_skipped if {
	absent := {"cause": "sparse", "path": "a", "files": 1, "changed": 0, "whole": true}
	verdict_on({"plugin": "command", "detected": true, "absent": [absent]}) == "skipped"
}
