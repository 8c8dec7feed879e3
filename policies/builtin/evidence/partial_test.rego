package uah.builtin.evidence_test

test_partial_evidence_passes_only_when_allowed if {
	every gap in [{"omitted": ["lint"]}, {"staged": true}] {
		denied({"statement": gap}) == {"partial"}
		warned({"statement": gap}) == set()
		denied({"statement": gap, "allow_partial": true}) == set()
		warned({"statement": gap, "allow_partial": true}) == {"partial"}
	}
}
