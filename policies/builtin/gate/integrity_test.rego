package uah.builtin.gate_test

import data.uah.builtin.gate

tests_changed(rule, more) := object.union(
	{
		"plugin": "integrity", "auto": true, "edition": 2, "config": {}, "waivers": [], "now": "2026-01-01T00:00:00Z",
		"accepted": {"all": false, "tests": []}, "details": {}, "metrics": {"passed": 3, "dropped": 1, "flaky": 0},
		"findings": [{"rule": rule, "message": "TestAdd fails", "fingerprint": "f1", "facts": {"test": "TestAdd"}}],
	},
	more,
)

integrity_outcome(rule, more) := [decision.detail.verdict, {warning.rule | some warning in decision.warn}] if {
	decision := gate.decision with input as tests_changed(rule, more)
}

test_a_dropped_test_fails_in_edition_2_and_warns_before if {
	integrity_outcome("test-dropped", {}) == ["fail", set()]
	integrity_outcome("test-dropped", {"edition": 1}) == ["pass", {"test-dropped"}]
}

test_a_rewritten_or_unchecked_test_fails_only_a_strict_gate if {
	every rule in ["test-rewritten", "test-unchecked"] {
		integrity_outcome(rule, {}) == ["pass", {rule}]
		integrity_outcome(rule, {"config": {"strict": true}}) == ["fail", set()]
	}
}

test_a_strict_gate_fails_in_any_edition if {
	integrity_outcome("test-dropped", {"edition": 1, "config": {"strict": true}}) == ["fail", set()]
}

test_tests_that_were_not_run_are_no_pass_in_edition_2 if {
	integrity_outcome("not-run", {}) == ["error", set()]
	integrity_outcome("not-run", {"config": {"strict": true}}) == ["error", set()]
	integrity_outcome("not-run", {"edition": 1}) == ["pass", {"not-run"}]
}

test_a_person_accepts_all_or_has_accepted_some if {
	integrity_outcome("test-dropped", {"accepted": {"all": true}}) == ["pass", {"tests-accepted"}]
	integrity_outcome("test-dropped", {"accepted": {"tests": ["f1"]}}) == ["pass", {"tests-accepted"}]
	integrity_outcome("test-dropped", {"accepted": {"tests": ["f2"]}}) == ["fail", set()]
	gate.details == {"accepted": {"f1"}} with input as tests_changed("test-dropped", {"accepted": {"all": true}})
	gate.details == {} with input as tests_changed("test-dropped", {})
}

test_integrity_counts_what_it_found_and_says_who_may_accept if {
	found := gate.decision.detail with input as tests_changed("test-dropped", {})
	found.summary == "3 of the base's tests pass, 1 dropped"
	count([step | some step in found.next; contains(step, "--accept-tests")]) == 1
	gate.summary == "the base's tests were not run" with input as {"plugin": "integrity", "metrics": {}}
}

test_another_plugins_findings_are_not_about_integrity if {
	integrity_outcome("test-dropped", {"plugin": "command", "command": {"exit": 0, "args": []}}) == ["pass", set()]
	gate.advice == set() with input as {"plugin": "command"}
}

test_a_strict_gate_does_not_count_a_missing_run_as_a_failed_test if {
	gate.failing == set() with input as tests_changed("not-run", {"config": {"strict": true}})
}

test_only_the_accepted_tests_are_remembered if {
	findings := [{"rule": "test-dropped", "message": "m", "fingerprint": id} | some id in ["f1", "f2"]]
	facts := tests_changed("test-dropped", {"accepted": {"tests": ["f1"]}, "findings": findings})
	gate.details == {"accepted": {"f1"}} with input as facts
}
