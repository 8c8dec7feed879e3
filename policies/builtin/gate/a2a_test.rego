package uah.builtin.gate_test

import data.uah.builtin.gate

card_verdict(rule) := verdict if {
	verdict := gate.decision.detail.verdict with input as {"plugin": "a2a", "findings": [{"rule": rule, "message": "m"}]}
}

test_a_skill_that_is_not_permitted_fails if card_verdict("skill-not-permitted") == "fail"

test_an_unknown_field_is_only_a_note if card_verdict("unknown-field") == "pass"

test_a_card_with_no_permission_cards_is_warned_of if {
	{w.rule | some w in gate.warn} == {"skills-unchecked"} with input as {"plugin": "a2a", "files": {"cards": 1}}
	count(gate.warn) == 0 with input as {"plugin": "a2a", "files": {"cards": 1, "permissions": 1}}
}
