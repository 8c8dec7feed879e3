package uah.builtin.stop

# METADATA
# title: tests-hidden
# description: |
#   The agent hears once of the tests that its work breaks and no longer runs. It may have been asked
#   to remove what they check, so it is not told to bring that back, and the next stop is only recorded.
deny contains {
	"rule": "tests-hidden",
	"message": concat(" ", [
		hidden_tests,
		"If you were asked to change or remove what they check, keep your work and say so: a person can accept it.",
		"If you were not, mend the code and let them run.",
	]),
} if {
	input.hidden_tests.reported == false
}

warn contains {"rule": "tests-hidden", "message": hidden_tests} if input.hidden_tests.reported

hidden_tests := sprintf(
	"These tests no longer pass as they were, and the work drops or rewrites them: %s.",
	[some_of(input.hidden_tests.tests)],
)
