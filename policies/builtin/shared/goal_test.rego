package uah.builtin.shared_test

import data.uah.builtin.shared

test_the_template_is_known_however_it_was_touched if {
	shared.outcome_unwritten({"outcome": "Say here what is true once the work is done."})
	shared.outcome_unwritten({"outcome": "TODO: say here\nwhat is true"})
	not shared.outcome_unwritten({"outcome": "The README says what is true."})
}
