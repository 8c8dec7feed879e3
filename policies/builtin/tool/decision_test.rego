package uah.builtin.tool_test

import data.uah.builtin.tool

quiet := {
	"call": {"tool": "Bash"},
	"permissions": {"mode": "enforce"},
	"effects": {"facts": {}, "runs": [], "hosts": [], "changes": []},
}

decided(change) := decision if {
	# regal ignore:external-reference
	decision := tool.decision with input as object.union(quiet, change)
}

# rulings maps each rule that objects to its decision.
rulings(change) := {reason.rule: outcome |
	some outcome in ["deny", "ask", "warn"]
	some reason in decided(change)[outcome]
}

with_fact(kind, subject) := {"effects": {"facts": {kind: [subject]}}}

permitted(change, permissions) := object.union(change, {"permissions": permissions})

publishing := with_fact("publish", "npm publish")

tampering := with_fact("disable-harness", "uah uninstall")

test_a_reason_says_what_why_and_what_next if {
	decided(publishing).ask == {{
		"rule": "publish",
		"level": 3,
		"message": "This would publish or release something: npm publish.",
		"next": "rehearse it, as with `npm publish --dry-run`, and ask a person to release it",
	}}
}

test_a_long_list_is_cut if {
	some reason in decided({"effects": {"facts": {"lose-file": ["a", "b", "c", "d", "e", "f"]}}}).ask
	contains(reason.message, "a, b, c, d and 2 more")
}

test_a_profile_changes_one_rule if {
	rulings(permitted(publishing, {"rules": {"publish": "warn"}})) == {"publish": "warn"}
	rulings(permitted(publishing, {"rules": {"publish": "allow"}})) == {}
	rulings(permitted(publishing, {"rules": {"deploy": "allow"}})) == {"publish": "ask"}
}

test_a_rule_outranks_its_level if {
	rulings(permitted(publishing, {"levels": {"3": "deny"}})) == {"publish": "deny"}
	rulings(permitted(publishing, {"levels": {"3": "deny"}, "rules": {"publish": "ask"}})) == {"publish": "ask"}
}

test_observing_only_warns if {
	observing := permitted(publishing, {"mode": "observe"})
	rulings(observing) == {"publish": "warn"}
	decided(observing).detail.observed
}

test_nothing_lifts_level_4 if {
	every permissions in [
		{"mode": "observe"},
		{"rules": {"disable-harness": "allow"}},
		{"levels": {"4": "allow"}},
		{"programs": {"uah uninstall": 0}},
		{"tools": {"*": 0}},
	] {
		rulings(permitted(tampering, permissions)) == {"disable-harness": "deny"}
	}
}

test_only_a_quiet_call_skips_the_prompt if {
	skipping := {"skip_prompts_to_level": 1}
	decided(permitted(with_fact("build", "make"), skipping)).detail.skip_prompt
	not decided(with_fact("build", "make")).detail.skip_prompt
	not decided(permitted(with_fact("install", "npm ci"), skipping)).detail.skip_prompt
	not decided(permitted(with_fact("unresolved", "$X"), skipping)).detail.skip_prompt
}

test_observing_skips_no_prompt_and_repeats_nothing_allowed if {
	not decided(permitted({}, {"mode": "observe", "skip_prompts_to_level": 1})).detail.skip_prompt
	rulings(permitted(publishing, {"mode": "observe", "rules": {"publish": "allow"}})) == {}
}

test_what_a_profile_asks_for_is_not_lifted_by_a_wider_setting if {
	asking := {"levels": {"2": "ask"}, "rules": {"level": "allow"}}
	rulings(permitted(with_fact("install", "npm ci"), asking)) == {"level": "ask"}
	listing := {"hosts": {"allow": ["example.org"]}, "levels": {"3": "allow"}}
	rulings(permitted(reaching("example.net"), listing)) == {"unlisted-host": "ask"}
}

test_a_tools_level_answers_for_the_tool_alone if {
	call := object.union(with_fact("deploy", "cloud/apply"), {"call": {"tool": "cloud/apply"}})
	rulings(permitted(call, {"tools": {"cloud/*": 2}})) == {}
	rulings(permitted(call, {"tools": {"other/*": 4}})) == {"deploy": "ask"}
	rulings(permitted(publishing, {"tools": {"Bash": 1}})) == {"publish": "ask"}
}
