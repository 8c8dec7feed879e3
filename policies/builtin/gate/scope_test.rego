package uah.builtin.gate_test

test_a_change_must_stay_in_scope if {
	scope := {"plugin": "scope", "config": {"goal": "g", "changed": 2}}
	verdict_on(scope) == "pass"
	detail := judged(object.union(scope, {"findings": [{"rule": "frozen-file", "path": "a", "message": "m"}]})).detail
	detail.next == {"undo those changes, or ask the goal's owner to amend it"}
	[detail.verdict, detail.summary] == ["fail", "1 of 2 changed files are within goal g"]
}
