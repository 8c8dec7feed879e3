package uah.builtin.gate

# METADATA
# title: test-failed, build-failed, suite-failed, incomplete-run
# description: Every finding of this check fails the gate, but for those about coverage.
failing contains i if some i in tests_failures

tests_failures contains i if {
	input.plugin == "tests"
	some i, finding in input.findings
	not finding.rule in {"uncovered-change", "not-in-coverage"}
}

# METADATA
# title: not-in-coverage
# description: Some tools list only the files that a test loads, so diff_coverage cannot see a file with no test at all.
warn contains {"rule": "not-in-coverage", "message": sprintf("diff_coverage leaves out %s", [places])} if {
	input.plugin == "tests"
	places := places_of("not-in-coverage")
}

# METADATA
# title: not-waivable
# description: Tests that did not build or did not finish have shown nothing, so a waiver can excuse only a failed test.
deny contains {"rule": "not-waivable", "message": sprintf("%s, which no waiver can excuse", [finding.message])} if {
	input.plugin == "tests"
	some [i, _] in waived
	finding := input.findings[i]
	finding.rule != "test-failed"
}

# METADATA
# title: more-failures
# description: Failures that the report does not describe cannot be matched with a waiver.
deny contains {"rule": "more-failures", "message": sprintf("%d failures are not listed", [input.details.unlisted])} if {
	input.plugin == "tests"
}

# METADATA
# title: no-tests
# description: A run in which no test passed or failed has checked nothing.
deny contains {"rule": "no-tests", "message": message} if {
	input.plugin == "tests"
	input.metrics.passed + input.metrics.failed == 0
	count(tests_failures) == 0
	message := {true: "no test ran", false: "every test was skipped"}[input.metrics.skipped == 0]
}

# METADATA
# title: no-report
# description: |
#   With no results there is no verdict on the tests. A command that ran and failed,
#   as in a broken build, fails the gate instead.
unmeasured contains {"rule": "no-report", "message": finding.message, "next": finding.facts.advice} if {
	object.get(input, ["command", "exit"], 0) == 0
	some finding in tests_unreported
}

# METADATA
# title: runner-missing
# description: A runner that could not be started is not the tests' fault, whatever started it.
unmeasured contains {"rule": "runner-missing", "message": message, "next": step} if {
	tests_runner_missing
	said := [line | line := input.command.not_found.line]
	message := concat(": ", array.concat(["the test runner could not be started"], said))
	step := "install the project's dependencies, or set gates.tests.command in .uah/profile.cue"
}

# These are a shell's codes for a program that it cannot run or find.
tests_runner_missing if {
	count(tests_unreported) > 0
	input.command.exit in {126, 127}
}

tests_runner_missing if {
	count(tests_unreported) > 0
	input.command.not_found
}

# A script may start a second runner after the first has passed.
tests_runner_missing if {
	input.plugin == "tests"
	count(tests_failures) == 0
	ended_on_missing_program
}

# Node's own runner reports each file as failed when its loader is not installed.
tests_runner_missing if {
	input.plugin == "tests"
	input.metrics.passed == 0
	contains(input.command.not_found.line, "Cannot find package")
}

tests_unreported contains finding if {
	input.plugin == "tests"
	some finding in input.findings
	finding.rule == "no-report"
}

exit_explained if count(tests_failures) > 0

headline := "no results" if count(tests_unreported) > 0
