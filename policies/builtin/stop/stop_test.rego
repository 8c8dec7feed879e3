package uah.builtin.stop_test

import data.uah.builtin.stop

clean := {
	"goal": "g", "code": 0, "frozen": [], "out_of_scope": [], "failed_before": [],
	"gates": {"tests": "pass", "licence": "skipped"},
	"attempt": {"refusable": true, "tree_refused": false, "refusals": 0},
}

warnings(change) := {reason.rule | some reason in stop.decision.warn with input as object.union(clean, change)}

changed(change) := object.union(clean, change)

reasons(change) := {reason.rule: reason.message | some reason in stop.deny with input as object.union(clean, change)}

test_green_gates_and_work_in_scope_may_stop if reasons({}) == {}

test_a_stale_gate_is_named if {
	want := "The files as they are now have not been through these gates: tests."
	reasons({"gates": {"tests": "stale"}}) == {"stale-proof": want}
}

test_any_other_verdict_is_red if {
	every verdict in ["fail", "error", "unheard-of"] {
		object.keys(reasons({"gates": {"tests": verdict}})) == {"red-gate"}
	}
}

test_green_gates_do_not_excuse_a_stray_change if {
	reasons({"out_of_scope": ["b", "a"], "frozen": ["c"]}) == {
		"out-of-scope": "These changes are outside the scope of goal g: a, b.",
		"frozen-file": "These files are frozen by goal g, and were changed: c.",
	}
}

test_a_long_list_is_cut_short if {
	endswith(reasons({"frozen": split("a b c d e f g h i j", " ")})["frozen-file"], "g, h and 2 more.")
}

test_observing_turns_refusals_into_warnings if {
	red := object.union(clean, {"gates": {"tests": "fail"}})
	enforced := stop.decision with input as red
	observed := stop.decision with input as object.union(red, {"mode": "observe"})
	[count(enforced.deny), count(observed.deny), observed.warn] == [1, 0, enforced.deny]
}

test_an_agent_is_sent_back_once_for_a_tree_and_five_times_in_a_turn if {
	stop.decision.detail == {"may_send_back": true} with input as clean
	stop.may_send_back == true with input as changed({"attempt": {"refusals": 4}})
	stop.may_send_back == false with input as changed({"attempt": {"refusals": 5}})
	stop.may_send_back == false with input as changed({"attempt": {"tree_refused": true}})
	stop.may_send_back == false with input as changed({"attempt": {"refusable": false}})
}

test_with_no_goal_an_agent_is_sent_back_once_in_a_turn if {
	stop.may_send_back == true with input as changed({"goal": ""})
	stop.may_send_back == false with input as changed({"goal": "", "attempt": {"refusals": 1}})
}

test_with_no_goal_only_code_needs_proof if {
	red := {"goal": "", "gates": {"tests": "fail", "lint": "stale", "old": "fail"}, "failed_before": ["old"]}
	reasons(red) == {}
	warnings(red) == set()
	object.keys(reasons(object.union(red, {"code": 1}))) == {"red-gate", "stale-proof"}
}

test_an_earlier_failure_is_reported_and_blamed_only_under_a_goal if {
	old := {"code": 1, "gates": {"tests": "fail"}, "failed_before": ["tests"]}
	[object.keys(reasons(old)), warnings(old)] == [{"red-gate"}, set()]
	no_goal := object.union(old, {"goal": ""})
	[reasons(no_goal), warnings(no_goal)] == [{}, {"failed-before"}]
}

test_a_lost_start_is_never_a_clean_stop if {
	warnings({}) == set()
	warnings({"start_lost": true}) == {"start-lost"}
	warnings({"start_lost": true, "mode": "observe"}) == {"start-lost"}
}
