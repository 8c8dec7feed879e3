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
# description: What could not be scanned is always listed, and fails a strict gate.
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

# METADATA
# title: submodule-unread
# description: From edition 2, a change that moves a submodule has no verdict until what it brings has been scanned.
unmeasured contains {
	"rule": "submodule-unread",
	"message": sprintf("the change moves %s, and %s", [finding.path, finding.message]),
	"next": "git submodule update --init --recursive, with its whole history; or name it in the gate's config.exclude",
} if {
	input.plugin == "secrets"
	input.edition >= 2
	some finding in input.findings
	finding.facts.moved
}
