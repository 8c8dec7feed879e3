package uah.builtin.evidence_test

test_accepted_rules_are_pointed_out if {
	warned({"gates": [{"plugin": "rules-changed", "verdict": "pass"}]}) == {"rules-accepted"}
	warned({"gates": [{"plugin": "rules-changed", "verdict": "fail"}]}) == set()
	warned({"gates": [{"plugin": "tests", "verdict": "pass"}]}) == set()
}

test_an_amendment_is_pointed_out if {
	warned({"statement": {"cycle": {"amendments": 1}}}) == {"rules-amended"}
	warned({"statement": {"cycle": {"amendments": 0}}}) == set()
}

test_a_goal_with_the_templates_text_is_pointed_out if {
	warned({"goal": {"outcome": "Say here what is true once the work is done."}}) == {"goal-template"}
	warned({"goal": {"outcome": "The API answers 429."}}) == set()
}

test_accepted_tests_are_pointed_out if {
	accepted := {"plugin": "integrity", "verdict": "pass", "details": {"accepted": ["f1"]}}
	warned({"gates": [accepted]}) == {"tests-accepted"}
	warned({"gates": [object.union(accepted, {"plugin": "tests"})]}) == set()
	warned({"gates": [object.union(accepted, {"details": {"accepted": []}})]}) == set()
}
