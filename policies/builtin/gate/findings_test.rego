package uah.builtin.gate_test

test_findings_of_one_rule_make_one_reason if {
	decision := judged({"findings": [
		{"rule": "todo", "path": "a", "line": 3, "message": "left over", "facts": {"fix": "do it"}},
		{"rule": "todo", "path": "b", "message": "left over"},
	]})
	decision.deny == {{"rule": "todo", "message": "a:3: left over (and 1 more)"}}
	[decision.detail.failing, decision.detail.next] == [{0, 1}, {"do it"}]
}

test_only_a_warning_or_a_note_is_let_pass if {
	every level, want in {"warning": "pass", "note": "pass", "error": "fail", "warn": "fail"} {
		verdict_on({"findings": [{"rule": "r", "message": "m", "facts": {"level": level}}]}) == want
	}
}
