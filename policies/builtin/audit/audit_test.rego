package uah.builtin.audit_test

import data.uah.builtin.audit

test_bundles_that_speak_for_nothing_are_named if {
	bundles := [
		{"file": "good", "authentic": true, "commits": 1, "problem": ""},
		{"file": "spare", "authentic": true, "commits": 0},
		{"file": "bad", "authentic": false, "commits": 0, "problem": "changed"},
	]
	decision := audit.decision with input as {"bundles": bundles}
	decision.deny == {{"rule": "bundle-not-authentic", "message": "bad: changed"}}
	decision.warn == {{"rule": "bundle-unmatched", "message": "spare is for no commit of the range"}}
}
