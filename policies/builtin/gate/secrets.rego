package uah.builtin.gate

# METADATA
# title: secret
# description: A secret fails the gate, unless its line allows it or the baseline lists it.
failing contains i if {
	input.plugin == "secrets"
	some i, finding in input.findings
	finding.facts.secret
}

# METADATA
# title: not-scanned
# description: An archive or a submodule is always listed, and fails a strict gate.
failing contains i if {
	input.plugin == "secrets"
	input.config.strict
	some i, finding in input.findings
	finding.rule == "not-scanned"
}

# METADATA
# title: unreadable
# description: A file that could not be read may hold anything, so the gate has no verdict.
unmeasured contains {"rule": "unreadable", "message": sprintf("%s %s", [finding.path, finding.message])} if {
	input.plugin == "secrets"
	some finding in input.findings
	finding.rule == "unreadable"
}
