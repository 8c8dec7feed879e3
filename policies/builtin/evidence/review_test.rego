package uah.builtin.evidence_test

reviewed(identity, note) := {"review": {"reviewer": "bob", "identity": identity, "note": note}}

test_a_reviewer_who_was_only_declared_is_pointed_out if {
	warned(reviewed("declared", "Read it.")) == {"reviewer-declared"}
	warned(reviewed("", "Read it.")) == {"reviewer-declared"}
	warned(reviewed("observed", "Read it.")) == set()
	warned(reviewed("signed", "Read it.")) == set()
}

test_a_pasted_placeholder_is_pointed_out if {
	warned(reviewed("signed", "What you checked.")) == {"review-template"}
}
