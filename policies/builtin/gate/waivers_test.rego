package uah.builtin.gate_test

waiving(fields) := judged({
	"findings": [{"rule": "todo", "path": "a", "message": "in main", "fingerprint": "f1"}],
	"waivers": [object.union({"reason": "agreed", "expires": "2030-06-15", "paths": {}}, fields)],
})

test_a_waiver_holds_through_its_last_day if {
	detail := waiving({}).detail
	[detail.verdict, detail.waived, detail.waivers] == ["pass", {[0, 0]}, {0}]
}

test_an_expired_waiver_is_named_and_excuses_nothing if {
	decision := waiving({"expires": "2030-06-14"})
	decision.detail.verdict == "fail"
	decision.warn == {{"rule": "waiver-expired", "message": "a waiver ended on 2030-06-14: agreed"}}
}

test_a_waiver_must_match_in_all_that_it_names if {
	exact := {"rule": "todo", "fingerprint": "f1", "match": "main", "path": ["*"], "paths": {"a": true}}
	waiving(exact).detail.verdict == "pass"
	every miss in [{"rule": "other"}, {"fingerprint": "f2"}, {"match": "test"}, {"path": ["b"]}] {
		waiving(miss).detail.verdict == "fail"
	}
}

test_a_threshold_is_waived_only_by_name if {
	short := {"metrics": {"score": 1}, "config": {"thresholds": {"score": 2}}}
	waiver := {"reason": "agreed", "expires": "2031-01-01"}
	verdict_on(object.union(short, {"waivers": [waiver]})) == "fail"
	decision := judged(object.union(short, {"waivers": [object.union(waiver, {"rule": "threshold"})]}))
	[decision.detail.verdict, decision.detail.waivers, count(decision.warn)] == ["pass", {0}, 1]
}

test_a_threshold_waiver_must_be_live_and_match if {
	every miss in [{"expires": "2030-01-01"}, {"match": "another metric"}] {
		waiver := object.union({"rule": "threshold", "reason": "agreed", "expires": "2031-01-01"}, miss)
		verdict_on({"metrics": {"score": 1}, "config": {"thresholds": {"score": 2}}, "waivers": [waiver]}) == "fail"
	}
}

test_a_waiver_is_not_used_on_what_passes if {
	note := {"rule": "r", "message": "m", "facts": {"level": "note"}}
	judged({"findings": [note], "waivers": [{"reason": "agreed", "expires": "2031-01-01"}]}).detail.waivers == set()
}
