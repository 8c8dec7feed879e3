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

test_each_rule_fails_once_at_the_place_that_is_known if {
	decision := judged({"findings": [
		{"rule": "a", "message": "only a note", "facts": {"level": "note", "fix": "no need"}},
		{"rule": "a", "path": "file", "message": "m", "facts": {"fix": 1}},
		{"rule": "b", "line": 3, "message": "m"},
	]})
	decision.deny == {{"rule": "a", "message": "file: m"}, {"rule": "b", "message": "m"}}
	decision.detail.next == set()
}

test_notes_cannot_crowd_out_a_failure if {
	notes := [{"rule": rule, "message": "m", "facts": {"level": "note"}} | some rule in split("abcdefghijk", "")]
	verdict_on({"findings": array.concat(notes, [{"rule": "z", "message": "m"}])}) == "fail"
}

test_a_hidden_finding_still_fails if {
	detail := judged({"findings": [{"rule": "r", "message": "m", "facts": {"hidden": true}}]}).detail
	[detail.verdict, detail.hidden] == ["fail", {0}]
}
