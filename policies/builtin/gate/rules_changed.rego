package uah.builtin.gate

# METADATA
# title: rules-changed
# description: A change cannot weaken its own gates, so one that touches the rules needs a maintainer's word.
failing contains i if {
	input.plugin == "rules-changed"
	not input.config.accepted
	some i, _ in input.findings
}

headline := sprintf("the change alters the rules; those of %s were used", [input.config.base]) if {
	input.plugin == "rules-changed"
	not input.config.accepted
}

headline := "the change's new rules were accepted, and used" if {
	input.plugin == "rules-changed"
	input.config.accepted
}

advice contains "have a maintainer review the new rules, then check again with --accept-rules" if {
	input.plugin == "rules-changed"
}
