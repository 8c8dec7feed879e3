package uah.builtin.tool_test

test_tampering_is_denied if {
	rulings(with_fact("disable-harness", ".agentic-cycle")) == {"disable-harness": "deny"}
	rulings(with_fact("skip-hooks", "git commit --no-verify")) == {"skip-hooks": "deny"}
}

test_a_goal_may_be_drafted_but_not_edited if {
	rulings(with_fact("draft-goal", ".uah/goal.cue")) == {}
	rulings(with_fact("edit-rules", ".uah/goal.cue")) == {"edit-rules": "ask"}
}
