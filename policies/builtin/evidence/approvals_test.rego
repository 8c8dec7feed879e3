package uah.builtin.evidence_test

approved(fields, knows) := {"knows_approvers": knows, "approvals": [object.union(
	{"request": "7f3a", "approver": "on-call", "uses": 1, "signature": "verified", "key": "sha256:a", "in_profile": true},
	fields,
)]}

test_an_auditors_list_outranks_the_profiles if {
	denied(approved({}, true)) == {"approver-not-trusted"}
	denied(approved({"trusted_as": "On call"}, true)) == set()
	denied(approved({"uses": 0}, true)) == set()
}

test_a_key_that_nobody_lists_is_pointed_out if {
	warned(approved({}, false)) == set()
	warned(approved({"in_profile": false}, true)) == set()
	warned(approved({"signature": "none"}, false)) == set()
	warned(approved({"in_profile": false}, false)) == {"approver-unknown"}
	warned(approved({"signature": "redacted"}, false)) == {"approver-unknown"}
}

test_the_evidence_key_approves_nothing if {
	denied(approved({"key": "sha256:evidence"}, false)) == {"self-approved"}
}

pair(owner, used_with) := {"knows_approvers": true, "approvals": array.concat(
	approved({"trusted_as": "Ana", "used_with": used_with}, true).approvals,
	approved({"trusted_as": owner, "key": "sha256:b"}, true).approvals,
)}

test_one_persons_two_keys_are_one_approver if {
	denied(pair("Ana", ["sha256:b"])) == {"same-approver"}
	denied(pair("Ben", ["sha256:b"])) == set()
	denied(pair("Ana", [])) == set()
}
