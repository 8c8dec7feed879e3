package uah.builtin.evidence_test

test_what_weakens_a_pass_is_pointed_out if {
	waiver := {"gate": "secrets", "reason": "a sample", "expires": "2030-01-01"}
	statement := {"waivers": [waiver], "calls": {"unenforced": 2}, "cycle": {"recoveries": 1}}
	warned({"statement": statement}) == {"waiver", "hooks-not-enforcing", "history-lost"}
}
