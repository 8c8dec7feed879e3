package uah.builtin.transition_test

test_a_goal_with_the_templates_text_starts_with_a_warning if {
	template := {"goal": {"outcome": "Say here what is true once the work is done."}}
	[reason.rule | some reason in decided(step("start", "none", template)).warn] == ["goal-template"]
	decided(step("start", "none", {"goal": {"outcome": "It works."}})).warn == set()
	decided(step("advance", "plan", template)).warn == set()
}
