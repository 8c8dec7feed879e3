package uah.builtin.transition_test

import data.uah.builtin.transition

# ready is a cycle that may close. Each test changes as little of it as it can.
ready := {
	"action": "close",
	"state": "capitalise",
	"request": {"note": "a note", "verdict": "", "answers": {}, "from": "capitalise", "measured": false},
	"worker": {"name": "producer"},
	"lock": {"holder": "producer", "expires": "soon", "expired": false},
	"goal": {
		"id": "task",
		"acceptance": [{"id": "green", "gate": "tests"}, {"id": "clear", "review": "it is clear"}],
		"limits": {"corrections": 1, "removed_tests": 0, "skipped_tests": 0},
	},
	"cycle": {
		"id": "task-1", "states": ["plan", "test", "document"], "interrupted": "plan",
		"corrections": 0, "producers": ["producer"], "submitted": "content",
	},
	"work": {"tree": "tree", "content": "content", "uncommitted": [], "out_of_scope": [], "frozen_changed": []},
	"baseline": {"verdict": "pass", "total": 2, "skipped": 0},
	"proof": {
		"verdict": "pass", "trees": ["tree"], "tests": {"total": 2, "skipped": 0},
		"gates": [{"name": "tests", "verdict": "pass"}],
	},
	"review": {
		"verdict": "approve", "content": "content", "answers": {"clear": "yes"},
		"worker": "reviewer", "producers": ["producer"],
	},
}

decided(changes) := _decide(object.union(ready, changes))

_decide(facts) := decision if {
	decision := transition.decision with input as facts
}

refused(changes) := {reason.rule | some reason in decision.deny} if decision := decided(changes)

step(action, state, changes) := object.union({"action": action, "state": state, "request": {"from": state}}, changes)

test_a_finished_cycle_closes if {
	refused({}) == set()
	decided({}).detail.to == "closed"
	not decided({}).detail.measure
}

test_stray_files_are_put_back_before_the_commit if {
	decided({"work": {"uncommitted": ["a"], "out_of_scope": ["a"]}}).detail.first == "uah cycle revert --worker producer"
}

test_a_name_is_quoted_for_the_shell if {
	decided({"worker": {"name": "o'b c"}}).detail.command == `uah cycle close --worker 'o'\''b c'`
}

test_the_most_urgent_obstacle_comes_first if {
	changes := {"work": {"uncommitted": ["a"], "frozen_changed": ["a"]}, "worker": {"bound": "successor"}}
	decided(changes).detail.first == "uah cycle status"
}

test_stray_files_become_an_obstacle_at_verify if {
	stray := {"work": {"out_of_scope": ["a"]}}
	decided(step("advance", "verify", stray)).detail.first == "uah cycle revert --worker producer"
	decided(step("advance", "implement", stray)).detail.first == ""
}

test_the_command_asks_for_what_the_step_needs if {
	endswith(decided(step("advance", "plan", {"cycle": {"rollback": ""}})).detail.command, "--rollback 'how to undo them'")
	endswith(decided(step("advance", "plan", {"cycle": {"rollback": "a"}})).detail.command, "'the steps you will take'")
	endswith(decided(step("advance", "design", {"cycle": {"rollback": ""}})).detail.command, "what you ruled out'")
	decided(step("pause", "plan", {"cycle": {"rollback": ""}})).detail.command == "uah cycle pause --worker producer"
	endswith(decided(reviewing("reviewer", {})).detail.command, "--verdict approve --note 'what you checked'")
}

test_a_long_list_is_cut if {
	transition.listed(["a", "b", "c", "d", "e"]) == "a, b, c, d, e"
	transition.listed(["a", "b", "c", "d", "e", "f"]) == "a, b, c, d, e and 1 more"
}
