package uah.builtin.gate_test

import data.uah.builtin.gate

interval(low, high) := {"low": low, "delta": (low + high) / 2, "high": high, "pairs": 50, "better": 9, "worse": 1}

against_baseline(metrics, config) := [detail.details.decision, detail.verdict] if {
	defaults := {"baseline": "b", "min_gain": 0, "min_queries": 20, "accept": ["KEEP", "HOLD", "ITERATE"]}
	facts := {
		"plugin": "retrieval",
		"config": object.union(defaults, config),
		"metrics": {"mrr": 0.5, "forbidden": 0},
		"findings": [],
		"details": {"summary": "s", "comparison": {"primary": "mrr", "metrics": metrics}},
	}
	detail := gate.decision.detail with input as facts
}

test_a_certain_gain_is_kept if against_baseline({"mrr": interval(0.1, 0.2)}, {}) == ["KEEP", "pass"]

test_a_certain_loss_is_reverted if against_baseline({"mrr": interval(-0.2, -0.1)}, {}) == ["REVERT", "fail"]

test_no_change_holds if against_baseline({"mrr": interval(-0.1, 0.1)}, {}) == ["HOLD", "pass"]

test_an_uncertain_gain_iterates if against_baseline({"mrr": interval(-0.1, 0.3)}, {}) == ["ITERATE", "pass"]

test_a_small_gain_iterates if against_baseline({"mrr": interval(0.1, 0.2)}, {"min_gain": 0.2}) == ["ITERATE", "pass"]

test_a_gain_below_the_threshold_iterates if {
	against_baseline({"mrr": interval(0.1, 0.2)}, {"thresholds": {"mrr": 0.9}}) == ["ITERATE", "fail"]
}

test_a_trade_off_needs_a_person if {
	against_baseline({"mrr": interval(0.1, 0.2), "map": interval(-0.2, -0.1)}, {}) == ["HUMAN_REVIEW", "fail"]
}

test_a_guard_lost_for_nothing_is_reverted if {
	against_baseline({"mrr": interval(-0.1, 0.2), "map": interval(-0.2, -0.1)}, {}) == ["REVERT", "fail"]
}

test_few_queries_need_a_person if {
	against_baseline({"mrr": interval(0.1, 0.2)}, {"min_queries": 51}) == ["HUMAN_REVIEW", "fail"]
}

test_a_profile_can_demand_a_gain if {
	against_baseline({"mrr": interval(-0.1, 0.1)}, {"accept": ["KEEP"]}) == ["HOLD", "fail"]
}

test_a_forbidden_result_fails if {
	gate.decision.detail.verdict == "fail" with input as {
		"plugin": "retrieval",
		"metrics": {"forbidden": 1},
		"findings": [{"rule": "forbidden-result", "message": "m"}],
	}
}
