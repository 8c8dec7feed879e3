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

# METADATA
# title: out-of-scope
# description: A change may touch only what its goal includes, and none of the goal's frozen files.
failing contains i if {
	input.plugin == "scope"
	some i, _ in input.findings
}

headline := sprintf("%d of %d changed files are within goal %s", [within, input.config.changed, input.config.goal]) if {
	input.plugin == "scope"
	within := input.config.changed - count(input.findings)
}

advice contains "undo those changes, or ask the goal's owner to amend it" if input.plugin == "scope"
