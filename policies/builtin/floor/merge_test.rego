package uah.builtin.floor_test

import data.uah.builtin.floor as rules

merge_tightenings := [
	["merge.require_confined", null, true],
	["merge.refuse_unknown", null, true],
	["merge.require_review", null, ["pay/**"]],
	["merge.require_review", ["pay/**"], ["pay/**", "infra/**"]],
]

test_a_merge_condition_can_only_be_tightened if {
	every case in merge_tightenings {
		count(rules.deny) == 0 with input as question(case[0], case[1], case[2])
		count(rules.deny) == 1 with input as question(case[0], case[2], case[1])
	}
}

test_a_floor_with_a_merge_condition_chooses_the_keys if {
	added := question("merge.record_keys.laptop", null, "PEM")
	count(rules.deny) == 0 with input as object.union(added, {"merge_condition": false})
	count(rules.deny) == 1 with input as object.union(added, {"merge_condition": true})
	other := question("approvals.keys.laptop", null, "PEM")
	count(rules.deny) == 1 with input as object.union(other, {"merge_condition": false})
}
