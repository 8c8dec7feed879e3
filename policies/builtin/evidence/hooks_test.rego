package uah.builtin.evidence_test

seen(fields) := {"statement": {"kind": "closure"}, "hooks": object.union(
	{"calls": 1, "changed": 4, "unseen": 0, "unseen_files": [], "unseen_workers": [], "unchecked_stops": 0},
	fields,
)}

test_work_that_hooks_saw_whole_gets_no_warning if {
	warned(seen({})) == set()
}

test_calls_that_could_not_be_blocked_are_counted if {
	warned({"statement": {"calls": {"unenforced": 1}}}) == {"hooks-not-enforcing"}
}

test_a_cycle_that_no_hook_saw_says_so_once if {
	nothing := seen({"calls": 0, "unseen": 1, "unseen_files": ["a"], "unseen_workers": ["ann"]})
	warned(nothing) == {"hooks-absent"}
	warned(object.union(nothing, {"statement": {"kind": "check"}})) == set()
}

test_files_that_no_call_wrote_are_named if {
	warned(seen({"unseen": 1, "unseen_files": ["a"]})) == {"hooks-partial"}
	some three in judged(seen({"unseen": 3, "unseen_files": ["a", "b", "c"]})).warn
	three.rule == "hooks-partial"
	contains(three.message, "3 of the 4 changed files")
	endswith(three.message, ": a, b, c")
	some four in judged(seen({"unseen": 4, "unseen_files": ["a", "b", "c", "d"]})).warn
	endswith(four.message, ": a, b, c and more")
}

test_a_worker_whom_no_hook_saw_is_named if {
	judged(seen({"unseen_workers": ["ann"]})).warn == {{
		"rule": "hooks-partial",
		"message": "no hook saw a call while ann did the work",
	}}
}

test_an_unchecked_stop_is_counted if {
	warned(seen({"unchecked_stops": 1})) == {"stop-unchecked"}
}
