package uah.builtin.transition_test

no_note := {"request": {"note": ""}}

test_a_state_needs_its_artefact if refused(step("advance", "plan", no_note)) == {"artefact"}

test_the_gates_are_an_artefact if refused(step("advance", "test", no_note)) == set()

test_a_stop_needs_its_reason[action] if {
	some action in ["pause", "block", "abort", "amend"]
	refused(step(action, "plan", no_note)) == {"reason"}
}

test_a_step_that_will_not_be_taken_needs_no_note if {
	refused(step("advance", "document", object.union(no_note, {"review": false}))) == set()
	refused(step("pause", "none", no_note)) == {"state"}
}
