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

reading_unknown := {
	"confinement": {"tier": "full"},
	"effects": {"facts": {"unresolved": ["$F"]}, "unknown_reads": ["$F"], "runs": [{"program": "cat", "args": []}]},
}

test_a_confined_read_of_an_unknown_file_does_not_ask if {
	rulings(reading_unknown) == {}
}

test_any_other_unknown_read_asks if {
	every other in [
		{"confinement": {"tier": "basic"}},
		{"effects": {"facts": {"unresolved": ["$F", "$X"]}}},
		{"effects": {"facts": {"contact": ["example.com"]}}},
		{"effects": {"facts": {"elevate": ["sudo"]}}},
		{"effects": {"facts": {"administer": ["systemctl"]}}},
		{"effects": {"runs": [{"program": "cat", "args": [], "remote": "container"}]}},
	] {
		rulings(object.union(reading_unknown, other)).unresolved == "ask"
	}
}

test_the_profile_can_keep_an_unknown_read_asking if {
	rulings(permitted(reading_unknown, {"rules": {"unresolved": "ask"}})) == {"unresolved": "ask"}
	rulings(permitted(reading_unknown, {"levels": {"unknown": "deny"}})) == {"unresolved": "deny"}
}

test_a_known_neighbour_does_not_make_a_program_unknown if {
	runs := array.concat(deploying.effects.runs, [{"program": "ls", "command": "ls", "args": []}])
	rulings(permitted(object.union(deploying, {"effects": {"runs": runs}}), {"programs": {"mytool": 1}})) == {}
}

unknown_run(fields) := {"effects": {
	"facts": {"unknown-program": ["mytool"]},
	"runs": [object.union({"program": "mytool", "command": "mytool", "args": [], "does": ["unknown-program"]}, fields)],
}}

confined(call) := object.union(call, {"confinement": {"tier": "full"}, "undo": {"snapshot": true}})

approved(call) := object.union(call, {"approved_programs": ["mytool"]})

asks_about_it := {"unknown-program": "ask"}

test_an_unknown_program_does_not_ask_where_it_can_break_nothing if {
	rulings(confined(unknown_run({}))) == {}
	rulings(confined(unknown_run({"wrappers": ["env"]}))) == {}
	rulings(object.union(confined(unknown_run({})), {"confinement": {"tier": "basic"}})) == asks_about_it
	rulings(object.union(confined(unknown_run({})), {"undo": {"snapshot": false}})) == asks_about_it
}

test_confinement_does_not_answer_for_what_leaves_it_or_destroys if {
	every fields in [
		{"remote": "container"},
		{"wrappers": ["tmux send-keys"]},
		{"wrappers": ["screen"]},
		{"verb": "destroy"},
	] {
		rulings(confined(unknown_run(fields))) == asks_about_it
	}
}

test_confinement_does_not_overrule_the_profile if {
	rulings(permitted(confined(unknown_run({})), {"rules": {"unknown-program": "ask"}})) == asks_about_it
	rulings(permitted(confined(unknown_run({})), {"levels": {"unknown": "deny"}})) == {"unknown-program": "deny"}
}

test_a_person_is_asked_once_for_a_program if {
	rulings(approved(unknown_run({}))) == {}
	rulings(approved(unknown_run({"command": "mytool2"}))) == asks_about_it
	rulings(approved(unknown_run({"verb": "destroy"}))) == asks_about_it
	rulings(permitted(approved(unknown_run({})), {"levels": {"unknown": "deny"}})) == {"unknown-program": "deny"}
}

test_the_question_says_how_far_a_yes_goes if {
	remembering := {"approved_programs": []}
	every call, ending in {
		unknown_run({}): "what mytool does.",
		object.union(unknown_run({}), remembering): "its later calls in this worktree.",
		object.union(unknown_run({"verb": "destroy"}), remembering): "It is told to destroy.",
	} {
		some reason in decided(call).ask
		endswith(reason.message, ending)
	}
}
