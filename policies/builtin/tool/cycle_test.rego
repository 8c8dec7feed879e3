package uah.builtin.tool_test

import data.uah.builtin.tool

source_edit := {
	"permissions": {"mode": "enforce"},
	"effects": {"facts": {}, "runs": []},
	"session": {"worker": "producer", "acts_as": []},
	"cycle": {
		"state": "implement", "holder": "producer", "producers": ["producer"], "has_rollback": true,
		"edits": ["a.go"], "sources": ["a.go"], "rehearsed": [],
	},
}

denied_in_cycle(changes) := rules if {
	facts := object.union(source_edit, changes)

	rules := {reason.rule | some reason in tool.deny with input as facts}
}

level_two := {"facts": {"push": ["a"]}, "runs": [{"command": "git push", "does": ["push"], "has_dry_run": true}]}

test_the_cycle_lets_honest_work_through[i] if {
	some i, changes in [
		{},
		{"session": {"worker": ""}},
		{"cycle": {"state": "plan", "sources": []}},
		{"cycle": {"state": "document", "holder": ""}},
		{"cycle": {"state": "review", "edits": [], "sources": []}, "session": {"worker": "reviewer"}},
		{"cycle": {"rehearsed": [0]}, "effects": level_two},
		{"session": {"acts_as": ["Producer"]}},
		{"session": {"worker": "", "acts_as": ["producer"]}},
		{"session": {"worker": ""}, "cycle": {"holder": ""}},
		{"session": {"worker": "reviewer"}, "cycle": {"holder": "", "edits": [], "sources": []}},
		{"session": {"worker": "reviewer"}, "cycle": {"state": "document", "holder": "reviewer", "sources": []}},
		{"session": {"worker": ""}, "cycle": {"state": "document"}},
		{"cycle": {"has_rollback": false}},
		{"effects": {"runs": [{"command": "git push", "does": ["push"]}]}},
		{"effects": {"runs": [{"command": "git push", "does": ["push"], "has_dry_run": true, "dry_run": true}]}},
		{"effects": {"runs": [{"command": "make", "does": ["build"], "has_dry_run": true}]}},
	]
	denied_in_cycle(changes) == set()
}

test_the_cycle_refuses[i] if {
	some i, [rule, changes] in [
		["cycle-session", {"session": {"acts_as": ["reviewer"]}}],
		["cycle-session", {"session": {"worker": "", "acts_as": ["producer", "reviewer"]}}],
		["cycle-lock", {"session": {"worker": "reviewer"}}],
		["cycle-lock", {"session": {"worker": ""}, "cycle": {"claimed": true}}],
		["cycle-lock", {"session": {"worker": "reviewer"}, "cycle": {"holder": ""}}],
		["cycle-state", {"cycle": {"state": "design"}}],
		["cycle-state", {"cycle": {"state": "review", "sources": []}}],
		["cycle-state", {"cycle": {"state": "paused", "edits": []}, "effects": {"facts": {"commit": ["a"]}}}],
		["cycle-state", {"cycle": {"state": "document", "holder": "reviewer"}, "session": {"worker": "reviewer"}}],
		["cycle-state", {"cycle": {"state": "review", "edits": [], "rehearsed": [0]}, "effects": level_two}],
		["cycle-state", {"cycle": {"state": "paused", "holder": ""}, "session": {"worker": "reviewer"}}],
		["cycle-rollback", {"cycle": {"has_rollback": false, "rehearsed": [0]}, "effects": level_two}],
		["cycle-dry-run", {"effects": level_two}],
	]
	denied_in_cycle(changes) == {rule}
}

test_only_a_plain_name_is_put_into_a_command if {
	tool.cycle_command("resume", "producer") == "uah cycle resume --worker producer"
	tool.cycle_command("resume", "a; b") == "uah cycle resume --worker NAME"
}
