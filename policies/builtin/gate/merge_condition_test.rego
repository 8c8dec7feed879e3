package uah.builtin.gate_test

import data.uah.builtin.gate

session_commit(tier, commands) := {
	"id": "0123456789ab",
	"origin": "agent",
	"declared": [],
	"paths": ["a.py", "pay.py"],
	"records": [{
		"status": "verified",
		"problem": "",
		"record": {"runtime": "claude", "tier": tier, "commands": commands, "files": [{"path": "a.py"}]},
	}],
}

confined_commit := session_commit("basic", 1)

unknown_commit := object.union(confined_commit, {"origin": "unknown", "records": []})

declared_commit := object.union(unknown_commit, {"origin": "declared", "declared": ["Claude"]})

forged_commit := object.union(unknown_commit, {"records": [{"status": "forged", "problem": "why"}]})

reviewed_as(status) := {"reviews": [{"commit": "0123456789ab", "status": status}]}

reviewed_again := {"reviews": array.concat(reviewed_as("stale").reviews, reviewed_as("verified").reviews)}

# Each case is the settings, a commit, more of the change, and the rules that fire.
merge_cases := [
	[{"require_confined": true}, confined_commit, {}, []],
	[{"require_confined": true}, session_commit("none", 0), {}, []],
	[{"require_confined": true}, session_commit("none", 1), {}, ["agent-unconfined"]],
	[{"require_confined": true}, declared_commit, {}, ["record-missing"]],
	[{"require_confined": true}, object.union(declared_commit, {"paths": []}), {}, []],
	[{"require_confined": true}, unknown_commit, {}, []],
	[{"require_confined": true}, forged_commit, {}, ["record-rejected"]],
	[{"require_confined": true, "refuse_unknown": true}, unknown_commit, {}, ["record-missing"]],
	[{"require_confined": true, "refuse_unknown": true}, confined_commit, {}, ["record-missing"]],
	[{"review_paths": []}, session_commit("none", 1), {}, []],
	[{"review_paths": ["a.py"]}, confined_commit, {}, ["review-required"]],
	[{"review_paths": ["pay.py"]}, confined_commit, {}, []],
	[{"review_paths": ["pay.py"]}, declared_commit, {}, ["review-required"]],
	[{"review_paths": ["pay.py"]}, declared_commit, reviewed_as("verified"), ["declared-unrecorded"]],
	[{"review_paths": ["other.py"]}, declared_commit, reviewed_as("verified"), []],
	[{"review_paths": ["pay.py"]}, unknown_commit, {}, []],
	[{"review_paths": ["pay.py"], "refuse_unknown": true}, unknown_commit, {}, ["review-required"]],
	[{"review_paths": ["a.py"]}, confined_commit, reviewed_as("verified"), []],
	[{"review_paths": ["a.py"]}, confined_commit, reviewed_as("stale"), ["review-rejected", "review-required"]],
	[{"review_paths": ["a.py"]}, confined_commit, reviewed_as("untrusted"), ["review-rejected", "review-required"]],
	[{"review_paths": ["a.py"]}, confined_commit, reviewed_again, []],
	[{}, unknown_commit, {"records_unfetched": true}, ["records-not-fetched"]],
	[{}, unknown_commit, {"shallow": true}, ["commits-not-fetched"]],
]

merge_question(plugin, case) := {
	"plugin": plugin,
	"config": case[0],
	"change": object.union({"commits": [case[1]]}, case[2]),
	"findings": [],
	"waivers": [],
}

merge_rules(question) := sort([reason.rule | some reason in (decision.deny | decision.warn)]) if {
	decision := gate.decision with input as question
}

test_the_merge_condition_holds_each_origin_to_its_settings if {
	every case in merge_cases {
		merge_rules(merge_question("merge-condition", case)) == case[3]
	}
}

test_no_other_gate_has_a_merge_condition if {
	every case in merge_cases {
		merge_rules(merge_question("scope", case)) == []
	}
}

test_the_merge_condition_counts_origins if {
	gate.headline == "commits: 0 agent, 1 declared, 0 unknown" with input as merge_question(
		"merge-condition",
		[{}, declared_commit, {}],
	)
}
