package uah.builtin.evidence_test

test_what_weakens_a_pass_is_pointed_out if {
	waiver := {"gate": "secrets", "reason": "a sample", "expires": "2030-01-01"}
	warned({"statement": {"waivers": [waiver], "cycle": {"recoveries": 1}}}) == {"waiver", "history-lost"}
	warned({"statement": {"cycle": {"recoveries": 0}}}) == set()
}

test_a_passing_gates_warnings_are_repeated if {
	warned({"gates": [{"name": "a", "verdict": "pass", "warnings": ["flaky: b"]}]}) == {"gate-warning"}
	warned({"gates": [{"name": "a", "verdict": "pass", "warnings": []}]}) == set()
	warned({"gates": [{"name": "a", "verdict": "fail", "warnings": ["flaky: b"]}]}) == set()
}

test_a_checks_notes_are_repeated if {
	warned({"notes": ["gates.licence is below the floor until 2099-01-31"]}) == {"check-note"}
	warned({"notes": ["Changes are measured against HEAD; name another ref with --base."]}) == set()
}
