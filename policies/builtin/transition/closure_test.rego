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

test_what_only_closure_demands_stops_no_other_step if {
	unfinished := {"work": {"uncommitted": ["a"], "tree": false}, "cycle": {"corrections": 2}, "baseline": false}
	refused(step("advance", "implement", unfinished)) == set()
	refused(step("close", "document", unfinished)) == {"state"}
}

test_a_fault_at_closure_is_said_once if decided({"work": {"out_of_scope": ["a"]}}).warn == set()

test_work_in_a_submodule_is_committed_there_first if {
	first := decided({"work": {"uncommitted": ["lib/a"], "uncommitted_in": "lib"}}).detail.first
	startswith(first, "commit the work in the submodule lib, then: git add")
}
