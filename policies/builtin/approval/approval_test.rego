package uah.builtin.approval_test

import data.uah.builtin.approval

bond := {"digest": "d", "kind": "call", "repository": "r", "cycle": "c"}

sound := {
	"action": "grant",
	"now": "2030-01-01T12:00:00Z",
	"latest": "2030-01-01T12:00:00Z",
	"grant": object.union(bond, {"request": "id", "issued": "2030-01-01T12:00:00Z", "expires": "2030-01-01T13:00:00Z"}),
	"request": bond,
	"key": {"fingerprint": "f", "source": "personal", "protected": true, "signed": true},
	"approvals": {"personal_keys": true, "reuse": "timed", "ttl": "1h0m0s"},
}

two := {"reasons": [{"rule": "a"}, {"rule": "b", "approvers": 2}, {"rule": "c", "approvers": 1}]}

refused(facts) := {reason.rule | some reason in approval.decision.deny with input as facts}

test_a_sound_grant_serves if refused(sound) == set()

test_each_fault_is_refused[i] if {
	some i, [rule, changes] in [
		["untrusted-key", {"key": {"source": ""}}],
		["untrusted-key", {"approvals": {"personal_keys": false}}],
		["added-key", {"key": {"source": "", "added": true}}],
		["reuse", {"grant": {"shown": "s"}, "approvals": {"ttl": "59m0s"}}],
		["too-few-approvers", {"request": two, "approvers": ["ana"]}],
		["too-few-approvers", {"request": two, "approvers": []}],
		["evidence-key", {"key": {"evidence": true}}],
		["unprotected-key", {"key": {"protected": false}}],
		["bad-signature", {"key": {"signed": false}}],
		["other-request", {"request": {"digest": "other"}}],
		["other-request", {"request": {"kind": "amendment"}}],
		["other-request", {"request": {"repository": "other"}}],
		["other-request", {"request": {"cycle": ""}}],
		["expired", {"now": "2030-01-01T13:00:00Z"}],
		["expired", {"latest": "2030-01-01T13:00:00Z"}],
		["expired", {"now": "2030-01-01T11:00:00Z"}],
		["used", {"used": true}],
		["used", {"revoked": true, "grant": {"reusable": true}}],
		["reuse", {"grant": {"reusable": true}, "approvals": {"reuse": "never"}}],
		["reuse", {"grant": {"reusable": true, "kind": "amendment"}, "request": {"kind": "amendment"}}],
	]
	refused(object.union(sound, changes)) == {rule}
}

test_a_reusable_grant_outlives_its_use if {
	refused(object.union(sound, {"used": true, "grant": {"reusable": true}})) == set()
}

test_a_grant_without_an_end_needs_the_profile if {
	endless := json.remove(object.union(sound, {"grant": {"reusable": true}}), ["grant/expires"])
	refused(endless) == {"reuse"}
	refused(object.union(endless, {"approvals": {"reuse": "always"}})) == set()
}

test_a_single_use_needs_no_leave_but_must_end if {
	once := object.union(sound, {"approvals": {"reuse": "never"}})
	refused(once) == set()
	refused(json.remove(once, ["grant/expires"])) == {"reuse"}
}

test_the_profiles_keys_are_always_trusted if {
	refused(object.union(sound, {"key": {"source": "profile"}, "approvals": {"personal_keys": false}})) == set()
}

test_a_passphrase_is_demanded_only_while_signing if {
	refused(object.union(sound, {"action": "use", "key": {"protected": false}})) == set()
}

test_each_near_miss_serves[i] if {
	some i, changes in [
		{"request": two},
		{"request": two, "approvers": ["ana", "ben"]},
		{"request": {"reasons": [{"rule": "a", "approvers": 1}]}, "approvers": []},
		{"grant": {"shown": "s"}},
		{"grant": {"shown": "s"}, "approvals": {"ttl": "59m0s"}, "action": "use"},
		{"approvals": {"ttl": "59m0s"}},
	]
	refused(object.union(sound, changes)) == set()
}

test_those_who_have_approved_are_named[named] if {
	some named, approvers in {"has none.": [], "has only ana.": ["ana"]}
	facts := object.union(sound, {"request": two, "approvers": approvers})
	some reason in approval.decision.deny with input as facts
	endswith(reason.message, named)
}
