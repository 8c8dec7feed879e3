package uah.builtin.gate

# METADATA
# title: scanner-result
# description: A new result fails the gate if it is as severe as config.fail_on and is not suppressed.
failing contains i if {
	some i, finding in input.findings
	finding.facts.severity in sarif_failing_severities
	not finding.facts.suppressed
}

# METADATA
# title: more-failures
# description: Results that are not listed cannot be matched with a waiver.
deny contains {"rule": "more-failures", "message": sprintf("%d failing results are not listed", [unlisted])} if {
	unlisted := sum([n | some n in object.filter(input.metrics, sarif_failing_severities)]) - count(failing)
	unlisted > 0
}

# Most scanners exit with an error whenever they find something, however slight or old.
exit_explained if {
	input.plugin == "sarif"
	input.metrics.results > 0
	input.command.exit in input.config.exit_codes
}

sarif_failing_severities := array.slice(["critical", "high", "medium", "low"], 0, reach) if {
	input.plugin == "sarif"
	reach := {"never": 0, "critical": 1, "high": 2, "medium": 3, "low": 4}[object.get(input.config, "fail_on", "low")]
}
