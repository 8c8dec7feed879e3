package uah.builtin.gate_test

import data.uah.builtin.gate

card_with(rule) := {"plugin": "a2a", "findings": [{"rule": rule, "message": "m"}]}

test_a_skill_that_is_not_permitted_fails if {
	gate.verdict == "fail" with input as card_with("skill-not-permitted")
}

test_an_unknown_field_is_only_a_note if {
	gate.verdict == "pass" with input as card_with("unknown-field")
}

test_a_card_with_no_permission_cards_is_warned_of if {
	{w.rule | some w in gate.warn} == {"skills-unchecked"} with input as {"plugin": "a2a", "files": {"cards": 1}}
	count(gate.warn) == 0 with input as {"plugin": "a2a", "files": {"cards": 1, "permissions": 1}}
}
