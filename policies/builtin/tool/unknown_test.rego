package uah.builtin.tool_test

test_an_unknown_program_asks_with_the_line_that_classifies_it if {
	rulings(permitted(deploying, {"programs": {"mytool": 1}})) == {}
	rulings(permitted(deploying, {"programs": {"my": 1}})) == {"unknown-program": "ask"}
	some reason in decided(deploying).ask
	endswith(reason.next, `permissions: programs: "mytool": 1`)
}

test_an_unknown_tool_asks_until_it_has_a_level if {
	call := object.union(with_fact("unknown-tool", "jira/assign"), {"call": {"tool": "jira/assign"}})
	rulings(call) == {"unknown-tool": "ask"}
	rulings(permitted(call, {"tools": {"jira/*": 2}})) == {}
	rulings(permitted(call, {"tools": {"jira/*": 4}})) == {"level": "deny"}
}

test_what_is_unresolved_follows_the_unknown_level if {
	rulings(with_fact("unresolved", "$X")) == {"unresolved": "ask"}
	rulings(permitted(with_fact("unresolved", "$X"), {"levels": {"unknown": "deny"}})) == {"unresolved": "deny"}
}

test_a_known_neighbour_does_not_make_a_program_unknown if {
	runs := array.concat(deploying.effects.runs, [{"program": "ls", "command": "ls", "args": []}])
	rulings(permitted(object.union(deploying, {"effects": {"runs": runs}}), {"programs": {"mytool": 1}})) == {}
}
