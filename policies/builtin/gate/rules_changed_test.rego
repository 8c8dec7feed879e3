package uah.builtin.gate_test

test_new_rules_fail_until_they_are_accepted if {
	every accepted, want in {false: "fail", true: "pass"} {
		verdict_on({
			"plugin": "rules-changed", "config": {"accepted": accepted, "base": "main"},
			"findings": [{"rule": "rules-changed", "path": ".uah/profile.cue", "message": "modified"}],
		}) == want
	}
}

test_the_summary_says_whose_rules_were_used if {
	change := {"plugin": "rules-changed", "config": {"base": "main"}, "findings": [{"rule": "r", "message": "m"}]}
	refused := judged(change).detail
	[refused.summary, count(refused.next)] == ["the change alters the rules; those of main were used", 1]
	accepted := judged(object.union(change, {"config": {"accepted": true}})).detail
	[accepted.summary, accepted.next] == ["the change's new rules were accepted, and used", set()]
}
