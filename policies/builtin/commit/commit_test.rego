package uah.builtin.commit_test

import data.uah.builtin.commit

record(tier, commands) := {"status": "verified", "record": {"runtime": "claude", "tier": tier, "commands": commands}}

rejected(status) := {"records": [{"status": status, "problem": "why", "key": "sha256:ab"}]}

whole := {
	"origin": "agent",
	"paths": ["a.py"],
	"records": [record("full", 1)],
	"gates": {"verdict": "pass"},
	"reviewer": {"name": "reviewer"},
	"bundles": [{}],
	"waivers": [],
	"changed_rules": [],
}

unreviewed := object.remove(whole, ["reviewer"])

unchecked := {"gates": {"verdict": "unchecked"}, "bundles": []}

# Each case is a commit, and then what it is refused for, warned of, and missing.
cases := [
	[whole, {}, [], [], []],
	[whole, rejected("forged"), ["record-forged"], [], []],
	[whole, rejected("altered"), ["record-altered"], [], []],
	[whole, rejected("newer"), ["record-newer"], [], []],
	[whole, rejected("untrusted"), [], ["record-untrusted"], []],
	[whole, {"origin": "declared"}, [], ["only-declared"], ["record"]],
	[whole, {"records": [record("none", 1)]}, [], ["agent-unconfined"], []],
	[whole, {"records": [record("none", 0)]}, [], [], []],
	[whole, unchecked, [], ["agent-unchecked"], ["bundle"]],
	[whole, {"gates": {"verdict": "partial"}}, [], ["gates-not-passed"], []],
	[whole, {"waivers": [{"gate": "tests", "reason": "flaky", "expires": "2030-01-01"}]}, [], ["waiver"], []],
	[whole, {"changed_rules": [".uah/profile.cue"]}, [], ["rules-changed"], []],
	[unreviewed, {}, [], ["agent-unreviewed"], ["review"]],
	[unreviewed, {"origin": "declared", "paths": []}, [], [], ["review"]],
	[unreviewed, object.union(unchecked, {"origin": "unknown"}), [], [], ["bundle", "record", "review"]],
]

rules(reasons) := sort([reason.rule | some reason in reasons])

test_each_exception_is_raised_alone if {
	every case in cases {
		decision := commit.decision with input as object.union(case[0], case[1])
		[rules(decision.deny), rules(decision.warn), sort(decision.detail.missing)] == array.slice(case, 2, 5)
	}
}

test_a_record_with_no_runtime_is_not_said_to_have_run_unconfined if {
	contains(commit.unconfined_message("claude"), "the claude session ran")
	startswith(commit.unconfined_message(""), "nothing shows")
}
