package uah.builtin.tool_test

deploying := {"effects": {
	"facts": {"unknown-program": ["mytool"]},
	"runs": [{"program": "mytool", "command": "mytool", "args": ["deploy", "now"], "does": ["unknown-program"]}],
}}

test_the_level_is_the_highest if {
	decided({}).detail.level == 0
	decided({"effects": {"facts": {"read": ["ls"], "build": ["make"], "install": ["npm ci"]}}}).detail.level == 2
	decided(publishing).detail.level == 3
}

test_routine_work_draws_no_objection if {
	rulings(with_fact("install", "npm ci")) == {}
}

test_a_profile_objects_to_a_routine_level if {
	rulings(permitted(with_fact("install", "npm ci"), {"levels": {"2": "ask"}})) == {"level": "ask"}
	rulings(permitted(with_fact("build", "make"), {"levels": {"2": "ask"}})) == {}
}

test_a_program_takes_the_level_that_the_profile_gives if {
	decided(permitted(deploying, {"programs": {"mytool": 2}})).detail.level == 2
	rulings(permitted(deploying, {"programs": {"mytool": 1, "mytool deploy": 3}})) == {"level": "ask"}
	rulings(permitted(deploying, {"programs": {"mytool": 4}})) == {"level": "deny"}
}

test_a_known_command_is_lowered_only_by_its_exact_name if {
	rulings(permitted(publishing, {"programs": {"npm publish": 2}})) == {}
	rulings(permitted(publishing, {"programs": {"npm": 1}})) == {"publish": "ask"}
}

test_a_level_applies_only_to_the_command_that_is_named if {
	rulings(permitted(publishing, {"programs": {"npm publish": 4}})) == {"level": "deny"}
	rulings(permitted(deploying, {"programs": {"mytool": 1, "other": 4}})) == {}
}

test_a_declared_level_draws_one_objection if {
	count(decided(permitted(deploying, {"programs": {"mytool": 3}, "levels": {"3": "deny"}})).deny) == 1
}
