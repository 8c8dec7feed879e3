package uah.builtin.gate_test

two_findings := {
	"config": {"only_added": true},
	"details": {"summary": "2 found"},
	"findings": [{"rule": "r", "message": "old"}, {"rule": "r", "message": "new"}],
}

with_earlier(positions) := object.union(two_findings, {"change": {"paths": []}, "earlier": positions})

test_only_an_added_finding_fails if {
	decision := judged(with_earlier([0]))
	decision.deny == {{"rule": "r", "message": "new"}}
	[decision.detail.hidden, decision.detail.details.earlier] == [{0}, 1]
	[decision.detail.summary, decision.warn] == ["2 found; 1 not added by this change", set()]
	verdict_on(with_earlier([0, 1])) == "pass"
}

test_an_old_finding_fails_unless_the_gate_says_otherwise if {
	verdict_on(object.union(with_earlier([0, 1]), {"config": {"only_added": false}})) == "fail"
}

test_an_old_test_that_fails_still_fails if {
	verdict_on(object.union(with_earlier([0, 1]), {"plugin": "tests"})) == "fail"
}

test_old_secrets_and_scanner_results_pass if {
	finding := {"rule": "r", "message": "m", "facts": {"secret": true, "severity": "high"}}
	every plugin in ["secrets", "sarif"] {
		verdict_on(object.union(with_earlier([0]), {"plugin": plugin, "findings": [finding]})) == "pass"
	}
}

test_without_a_change_every_finding_counts if {
	decision := judged(two_findings)
	[decision.detail.verdict, {warning.rule | some warning in decision.warn}] == ["fail", {"no-change"}]
	judged(object.union(two_findings, {"findings": []})).warn == set()
}
