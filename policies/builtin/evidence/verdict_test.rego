package uah.builtin.evidence_test

import data.uah.builtin.evidence

# judged is the decision on a green bundle with these facts changed.
judged(facts) := decision if {
	green := {
		"statement": {"verdict": "pass", "gates": [{"name": "tests", "verdict": "pass"}], "calls": {"unenforced": 0}},
		"signer": {"key": "sha256:evidence"}, "approvals": [], "allow_partial": false, "knows_approvers": false,
	}

	decision := evidence.decision with input as object.union(green, facts)
}

denied(facts) := {reason.rule | some reason in judged(facts).deny}

warned(facts) := {reason.rule | some reason in judged(facts).warn}

test_a_green_bundle_passes_in_silence if {
	judged({}) == {"deny": set(), "ask": set(), "warn": set()}
}

test_a_red_gate_is_named_whatever_the_overall_verdict if {
	every verdict in ["fail", "error", "unheard of"] {
		message := sprintf("gate lint has the verdict %s", [verdict])
		judged({"statement": {"gates": [{"name": "lint", "verdict": verdict}]}}).deny == {{
			"rule": "gate-not-passed",
			"message": message,
		}}
	}
}

test_skipped_gates_alone_are_no_pass if {
	denied({"statement": {"gates": [{"name": "tests", "verdict": "skipped"}]}}) == {"nothing-passed"}
	denied({"statement": {"verdict": "error"}}) == {"nothing-passed"}
}
