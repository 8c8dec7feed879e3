package uah.builtin.stop_test

import data.uah.builtin.stop

hiding(reported) := {
	"goal": "", "code": 1, "gates": {"integrity": "fail", "tests": "pass"},
	"hidden_tests": {"gate": "integrity", "tests": ["TestAdd"], "reported": reported},
}

test_hidden_tests_send_the_agent_back_once_and_are_no_red_gate if {
	first := stop.decision with input as hiding(false)
	[reason.rule | some reason in first.deny] == ["tests-hidden"]
	first.warn == set()
	some told in first.deny
	contains(told.message, "TestAdd")
	contains(told.message, "keep your work")

	second := stop.decision with input as hiding(true)
	second.deny == set()
	[reason.rule | some reason in second.warn] == ["tests-hidden"]
}
