package uah.builtin.gate

integrity_enforced if input.edition >= 2

integrity_enforced if input.config.strict

integrity_findings[i] := finding if {
	input.plugin == "integrity"
	some i, finding in input.findings
}

integrity_accepted contains i if {
	input.accepted.all
	some i, _ in integrity_findings
}

integrity_accepted contains i if {
	some i, finding in integrity_findings
	finding.fingerprint in input.accepted.tests
}

integrity_open[i] := finding if {
	some i, finding in integrity_findings
	not i in integrity_accepted
}

# METADATA
# title: test-dropped
# description: A test of the base fails on the change's code, and the change no longer runs it.
failing contains i if {
	integrity_enforced
	some i, finding in integrity_open
	finding.rule == "test-dropped"
}

# METADATA
# title: test-rewritten, test-unchecked
# description: A test that was edited, or whose code is gone, is often honest work. It fails only a strict gate.
failing contains i if {
	input.config.strict
	some i, finding in integrity_open
	finding.rule in {"test-rewritten", "test-unchecked"}
}

# METADATA
# title: not-run
# description: Tests that could not be run show nothing. Where the gate only warns, so does this.
unmeasured contains {"rule": "not-run", "message": finding.message} if {
	integrity_enforced
	some finding in integrity_open
	finding.rule == "not-run"
}

integrity_warnings := {
	"test-dropped": "the change no longer runs a test that it breaks: %s",
	"test-rewritten": "the change edits a test that it breaks: %s",
	"test-unchecked": "a test of the base cannot run on the change's code: %s",
	"not-run": "the base's tests were not run: %s",
}

# METADATA
# title: tests-changed
# description: What does not fail the gate is shown to the reviewer, under its own rule.
warn contains {"rule": rule, "message": sprintf(wording, [names])} if {
	some rule, wording in integrity_warnings
	names := integrity_names([finding | some i, finding in integrity_open; finding.rule == rule; not i in failing])
	not rule in {error.rule | some error in unmeasured}
}

# METADATA
# title: tests-accepted
# description: A person has agreed to the changed tests, and that is still shown.
warn contains {"rule": "tests-accepted", "message": sprintf("a person accepted %s", [names])} if {
	names := integrity_names([finding | some i, finding in input.findings; i in integrity_accepted])
}

# With no finding there are no names, and so no warning.
integrity_names(found) := concat("", [first, more(count(found) - 1)]) if {
	first := object.get(found[0], ["facts", "test"], found[0].message)
}

# A later check of the same work reads these, so that a person is asked once.
details["accepted"] := {input.findings[i].fingerprint | some i in integrity_accepted} if count(integrity_accepted) > 0

# The agent may have been asked to remove what the test checks, so it is never simply told to bring that back.
advice contains step if {
	input.plugin == "integrity"
	step := concat("; ", [
		"if this behaviour was meant to change, ask a person to check again with --accept-tests",
		"if not, mend the code and let the test run",
	])
}

integrity_counts := array.concat([sprintf("%d of the base's tests pass", [input.metrics.passed])], [part |
	some [metric, words] in [
		["dropped", "dropped"], ["rewritten", "rewritten"], ["unchecked", "unchecked"],
		["flaky", "flaky"], ["failed_before", "failed before"],
	]
	input.metrics[metric] > 0
	part := sprintf("%d %s", [input.metrics[metric], words])
]) if {
	input.plugin == "integrity"
}

headline := concat(", ", integrity_counts)

headline := "the base's tests were not run" if {
	input.plugin == "integrity"
	not input.metrics.passed
}
