package uah.builtin.gate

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
