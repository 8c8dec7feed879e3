package uah.builtin.transition_test

test_the_path_keeps_its_order_and_what_cannot_be_left_out if {
	decided({"cycle": {"states": ["document", "plan"]}}).detail.path == [
		"plan", "implement", "verify",
		"review", "document", "capitalise",
	]
}

test_each_step_leads_on[[action, state]] if {
	some [action, state, to] in [
		["start", "none", "plan"], ["advance", "plan", "implement"], ["advance", "correction", "implement"],
		["pause", "test", "paused"], ["block", "test", "blocked"], ["resume", "paused", "plan"],
		["abort", "blocked", "failed"], ["checkpoint", "test", "test"], ["resume", "test", "test"],
	]
	refused(step(action, state, {})) == set()
	decided(step(action, state, {})).detail.to == to
}

test_a_step_out_of_place_is_refused[[action, state]] if {
	some [action, state] in [
		["close", "verify"], ["close", "document"], ["close", "failed"], ["advance", "review"], ["advance", "capitalise"],
		["advance", "paused"], ["start", "plan"], ["start", "closed"], ["review", "test"], ["resume", "archived"],
	]
	refused(step(action, state, {})) == {"state"}
}

test_verify_closes_when_nothing_lies_between if {
	refused(step("close", "verify", {"cycle": {"states": []}, "goal": {"acceptance": []}})) == set()
}

test_a_command_sent_twice_takes_one_step if {
	refused(step("advance", "implement", {"request": {"from": "plan"}})) == {"moved"}
}

test_a_cycle_needs_a_goal if refused(step("start", "none", {"goal": false})) == {"no-goal"}

test_the_lock_is_held_only_while_work_goes_on if {
	decided(step("advance", "plan", {})).detail.holds
	not decided(step("pause", "plan", {})).detail.holds
}

test_a_step_out_of_place_is_shown_the_way_on[state] if {
	some state, verb in {"none": "start", "paused": "resume", "closed": "close", "plan": "status"}
	startswith(decided(step("review", state, {})).detail.first, sprintf("uah cycle %s", [verb]))
}

test_the_last_correction_may_be_spent if decided({"cycle": {"corrections": 1}}).detail.to == "closed"

test_only_an_advance_can_be_overtaken if {
	refused(step("pause", "implement", {"request": {"from": "plan"}})) == set()
	refused(step("advance", "paused", {"request": {"from": "plan"}})) == {"state"}
}

test_only_freezing_a_goal_needs_one if {
	refused(step("abort", "plan", {"goal": false})) == set()
	refused(step("start", "plan", {"goal": false})) == {"state"}
}
