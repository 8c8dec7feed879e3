package uah.builtin.claim_test

import data.uah.builtin.claim

objections(action, from, to, supported) := rules if {
	asked := {"claim": "c", "action": action, "from": from, "to": to, "supported": supported, "why": "w"}
	rules := {reason.rule | some reason in claim.decision.deny with input as asked}
}

test_a_promotion_reaches_as_far_as_its_proof if {
	objections("promote", "target", "validated offline", "validated offline") == set()
	objections("promote", "target", "blocked", "target") == set()
	objections("promote", "target", "operational", "validated offline") == {"unproven-promotion"}
}

test_a_demotion_goes_down if {
	objections("demote", "operational", "blocked", "") == set()
	objections("demote", "blocked", "operational", "") == {"wrong-direction"}
	objections("promote", "blocked", "blocked", "target") == {"wrong-direction"}
}

test_a_demotion_needs_no_proof if objections("demote", "operational", "validated offline", "target") == set()
