package uah.builtin.stop_test

import data.uah.builtin.stop

clean := {"goal": "g", "frozen": [], "out_of_scope": [], "gates": {"tests": "pass", "licence": "skipped"}}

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
