package uah.builtin.transition_test

test_each_fault_stops_closure[rule] if {
	some rule, changes in {
		"out-of-scope": {"work": {"out_of_scope": ["a"]}},
		"frozen-file": {"work": {"frozen_changed": ["a"]}},
		"goal-changed": {"work": {"goal_changed": true}},
		"uncommitted": {"work": {"uncommitted": ["a"]}},
		"corrections": {"cycle": {"corrections": 2}},
		"work-unknown": {"work": {"tree": false}},
	}
	refused(changes) == {rule}
}

test_before_closure_a_fault_only_warns if {
	decision := decided(step("advance", "implement", {"work": {"out_of_scope": ["a"]}}))
	decision.deny == set()
	{reason.rule | some reason in decision.warn} == {"out-of-scope"}
}
