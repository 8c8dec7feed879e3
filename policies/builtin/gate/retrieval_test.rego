package uah.builtin.gate_test

import data.uah.builtin.gate

interval(low, high) := {"low": low, "delta": (low + high) / 2, "high": high, "pairs": 50, "better": 9, "worse": 1}

compared(metrics, config) := {
	"plugin": "retrieval",
	"config": object.union({"min_gain": 0, "min_queries": 20, "accept": ["KEEP", "HOLD", "ITERATE"]}, config),
	"metrics": {"mrr": 0.5, "forbidden": 0},
	"findings": [],
	"details": {"summary": "s", "comparison": {"primary": "mrr", "metrics": metrics}},
}

test_a_certain_gain_is_kept if {
	facts := compared({"mrr": interval(0.1, 0.2)}, {})
	[gate.details.decision, gate.verdict] == ["KEEP", "pass"] with input as facts
}

test_a_certain_loss_is_reverted if {
	facts := compared({"mrr": interval(-0.2, -0.1)}, {})
	[gate.details.decision, gate.verdict] == ["REVERT", "fail"] with input as facts
	gate.details.decision_reason == "it is worse than the baseline" with input as facts
	gate.summary == "s; REVERT" with input as facts
}

test_no_change_holds if {
	facts := compared({"mrr": interval(-0.1, 0.1)}, {})
	[gate.details.decision, gate.verdict] == ["HOLD", "pass"] with input as facts
}

test_an_uncertain_gain_iterates if {
	facts := compared({"mrr": interval(-0.1, 0.3)}, {})
	[gate.details.decision, gate.verdict] == ["ITERATE", "pass"] with input as facts
}

test_a_small_gain_iterates if {
	facts := compared({"mrr": interval(0.1, 0.2)}, {"min_gain": 0.2})
	[gate.details.decision, gate.verdict] == ["ITERATE", "pass"] with input as facts
}

test_a_gain_below_the_threshold_iterates if {
	facts := compared({"mrr": interval(0.1, 0.2)}, {"thresholds": {"mrr": 0.9}})
	[gate.details.decision, gate.verdict] == ["ITERATE", "fail"] with input as facts
}

test_a_trade_off_needs_a_person if {
	facts := compared({"mrr": interval(0.1, 0.2), "map": interval(-0.2, -0.1)}, {})
	[gate.details.decision, gate.verdict] == ["HUMAN_REVIEW", "fail"] with input as facts
}

test_a_guard_lost_for_nothing_is_reverted if {
	facts := compared({"mrr": interval(-0.1, 0.2), "map": interval(-0.2, -0.1)}, {})
	[gate.details.decision, gate.verdict] == ["REVERT", "fail"] with input as facts
}

test_few_queries_need_a_person if {
	facts := compared({"mrr": interval(0.1, 0.2)}, {"min_queries": 51})
	[gate.details.decision, gate.verdict] == ["HUMAN_REVIEW", "fail"] with input as facts
}

test_a_profile_can_demand_a_gain if {
	facts := compared({"mrr": interval(-0.1, 0.1)}, {"accept": ["KEEP"]})
	[gate.details.decision, gate.verdict] == ["HOLD", "fail"] with input as facts
}

test_a_forbidden_result_fails if {
	gate.decision.detail.verdict == "fail" with input as {
		"plugin": "retrieval",
		"metrics": {"forbidden": 1},
		"findings": [{"rule": "forbidden-result", "message": "m"}],
	}
}

test_forbidden_results_fail_even_when_not_listed if {
	decision := judged({"plugin": "retrieval", "metrics": {"forbidden": 2}, "findings": [{"rule": "r", "message": "m"}]})
	decision.deny == {{"rule": "more-failures", "message": "1 forbidden results are not listed"}}
}

test_equal_runs_hold_however_few_or_poor if {
	same := object.union(interval(0, 0), {"better": 0, "worse": 0})
	gate.details.decision == "HOLD" with input as compared({"mrr": same}, {"min_queries": 51, "thresholds": {"mrr": 0.9}})
}

test_with_nothing_to_reach_there_is_a_warning_and_no_decision if {
	every config, warnings in {{}: 1, {"baseline": "old.run"}: 0, {"thresholds": {"mrr": 0.1}}: 0} {
		decision := judged({"plugin": "retrieval", "config": config, "metrics": {"mrr": 0.5}})
		[count(decision.warn), decision.detail.details] == [warnings, {}]
	}
}
