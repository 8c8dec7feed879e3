package uah.builtin.gate

# METADATA
# title: test-failed
# description: A failed test fails the gate. It is the only finding of this check that a waiver can excuse.
failing contains i if {
	input.plugin == "tests"
	some i, finding in input.findings
	finding.rule == "test-failed"
}

# METADATA
# title: build-failed, suite-failed, incomplete-run
# description: Tests that did not build or did not finish have shown nothing, however many others passed.
deny contains {"rule": finding.rule, "message": finding.message} if {
	input.plugin == "tests"
	some finding in input.findings
	finding.rule in {"build-failed", "suite-failed", "incomplete-run"}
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
	count(object.get(input, "findings", [])) == 0
	message := {true: "no test ran", false: "every test was skipped"}[input.metrics.skipped == 0]
}

# METADATA
# title: no-report
# description: |
#   With no results there is no verdict on the tests. A command that ran and failed,
#   as in a broken build, fails the gate by its exit code instead.
unmeasured contains {"rule": "no-report", "message": finding.message, "next": finding.facts.advice} if {
	some finding in tests_unreported
	object.get(input, ["command", "exit"], 0) == 0
}

# METADATA
# title: runner-missing
# description: A shell's 126 and 127 mean that the runner could not be started, which is not the tests' fault.
unmeasured contains {"rule": "runner-missing", "message": "the test runner could not be started", "next": step} if {
	some finding in tests_unreported
	tests_runner_missing(finding)
	step := "install the project's dependencies, or set gates.tests.command in .uah/profile.cue"
}

tests_runner_missing(_) if input.command.exit in {126, 127}

tests_runner_missing(finding) if contains(finding.facts.detail, "No module named pytest")

tests_unreported contains finding if {
	input.plugin == "tests"
	some finding in input.findings
	finding.rule == "no-report"
}

exit_explained if {
	input.plugin == "tests"
	some finding in input.findings
	finding.rule != "no-report"
}

headline := "no results" if count(tests_unreported) > 0
