package uah.builtin.transition

_baseline_counted if input.baseline.verdict in {"pass", "fail", "skipped"}

_green if {
	input.proof.verdict == "pass"
	input.work.tree in input.proof.trees
}

# A red start may have hidden tests that did not build, and a start that could not be measured counted none.
# The sources then bear witness as well, or instead.
_lost contains {"limit": "removed_tests", "what": "fewer tests", "count": lost} if {
	_green
	_baseline_counted
	lost := input.baseline.total - input.proof.tests.total
}

_lost contains {"limit": "skipped_tests", "what": "more skipped tests", "count": lost} if {
	_green
	_baseline_counted
	lost := input.proof.tests.skipped - input.baseline.skipped
}

_lost contains {"limit": "removed_tests", "what": "fewer tests in the sources", "count": lost} if {
	lost := input.work.test_sources.removed
}

_lost contains {"limit": "skipped_tests", "what": "more skipped tests in the sources", "count": lost} if {
	_green
	not _baseline_counted
	lost := min([input.proof.tests.skipped, input.work.test_sources.skipped])
}

# METADATA
# title: tests-lost
# description: Removing or skipping a test is no way to make the gates green.
_faults contains {"rule": "tests-lost", "message": message, "next": amend_command} if {
	some loss in _lost
	loss.count > input.goal.limits[loss.limit]
	message := sprintf(
		"There are %s than at the start, by %d. Bring them back, or raise limits.%s in the goal and amend it.",
		[loss.what, loss.count, loss.limit],
	)
}

# METADATA
# title: tests-uncounted
# description: Tests that were neither counted nor read cannot be said to be all there.
deny contains {"rule": "tests-uncounted", "message": message, "next": own_command} if {
	closing
	not _baseline_counted
	not input.work.test_sources
	message := "The tests were not counted at the start, and their sources were not read."
}
