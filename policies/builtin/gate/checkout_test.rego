package uah.builtin.gate_test

import data.uah.builtin.gate

lacking(detected, fields) := judged({"detected": detected, "absent": [object.union(
	{"cause": "sparse", "path": "a/b", "files": 1, "tests": 0, "changed": 0, "named": false, "whole": false},
	fields,
)]})

lacking_outcome(detected, fields) := [decision.detail.verdict, count(decision.warn)] if {
	decision := lacking(detected, fields)
}

test_a_detected_project_that_is_left_out_is_skipped if {
	decision := lacking(true, {"whole": true, "tests": 1, "files": 3})
	[decision.detail.verdict, decision.warn] == ["skipped", set()]
	decision.detail.reasons == {{"rule": "not-checked-out", "message": "the sparse checkout leaves out a/b (and 2 more)"}}
}

test_a_gate_with_nothing_on_the_disk_is_an_error_if_it_is_declared_or_changed if {
	lacking_outcome(false, {"whole": true}) == ["error", 0]
	lacking_outcome(true, {"whole": true, "changed": 1}) == ["error", 0]
}

test_a_suite_that_lacks_some_of_its_tests_is_an_error if {
	lacking_outcome(true, {"tests": 1}) == ["error", 0]
	lacking_outcome(true, {}) == ["pass", 0]
}

test_a_changed_file_that_the_gate_names_must_be_on_the_disk if {
	lacking_outcome(false, {"named": true, "changed": 1}) == ["error", 0]
	lacking_outcome(false, {"named": true}) == ["pass", 1]
	lacking_outcome(false, {"changed": 1}) == ["pass", 1]
}

test_a_submodule_that_the_gate_names_must_be_checked_out if {
	lacking(false, {"cause": "submodule", "named": true}).deny == {{
		"rule": "not-checked-out",
		"message": "the submodule a/b is not checked out",
		"next": "git submodule update --init --recursive",
	}}
	lacking_outcome(false, {"cause": "submodule"}) == ["pass", 0]
	lacking_outcome(false, {"cause": "submodule", "changed": 1}) == ["pass", 1]
}

test_a_changed_pointer_is_only_a_warning if {
	decision := lacking(false, {"cause": "lfs", "named": true, "changed": 1, "tests": 1})
	decision.warn == {{"rule": "partly-checked-out", "message": "only a Git LFS pointer is checked out for a/b"}}
	decision.detail.verdict == "pass"
}

test_a_project_that_is_needed_is_never_skipped if {
	facts := {"detected": true, "absent": [{"cause": "sparse", "path": "a", "files": 1, "changed": 1, "whole": true}]}
	gate.skips == set() with input as facts
}
