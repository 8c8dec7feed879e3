package uah.builtin.gate_test

test_new_rules_fail_until_they_are_accepted if {
	every accepted, want in {false: "fail", true: "pass"} {
		verdict_on({
			"plugin": "rules-changed", "config": {"accepted": accepted, "base": "main"},
			"findings": [{"rule": "rules-changed", "path": ".uah/profile.cue", "message": "modified"}],
		}) == want
	}
}
