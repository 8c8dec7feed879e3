package uah.builtin.gate

# METADATA
# title: no-licence
# description: What is published needs a licence that its users can identify.
failing contains i if {
	input.plugin == "licence"
	input.distribution == "public"
	some i, finding in input.findings
	finding.rule in {"no-licence", "unknown-project-licence"}
}

# METADATA
# title: component-licence
# description: A component passes if one of its options has only acceptable licences.
failing contains i if {
	licences_are_listed
	some i, finding in input.findings
	finding.facts.options in refused_options
	not exempt_component(finding)
}

# METADATA
# title: unread-dependencies
# description: Lists promise nothing about dependencies that were not read. A named SBOM stands in for them.
failing contains i if {
	licences_are_listed
	not input.config.sboms
	some i, finding in input.findings
	finding.rule in {"unread-dependencies", "unread-component"}
}

# METADATA
# title: unreadable-list
# description: A broken lock file may name any component.
unmeasured contains {"rule": finding.rule, "message": finding.message} if {
	licences_are_listed
	some finding in input.findings
	finding.rule == "unreadable-list"
}

hidden contains i if {
	input.plugin == "licence"
	some i, finding in input.findings
	not finding.rule in licence_notes
	not i in failing
}

advice contains "replace the component, or change the licence gate's allow, deny or overrides" if {
	input.plugin == "licence"
	some i in unwaived
	input.findings[i].facts.options
}

# A deny list lets an unknown licence through, but not in silence.
licence_notes contains "unknown-licence" if licences_are_listed

licence_notes contains "unknown-project-licence"

licence_notes contains "unreadable-list"

licences_are_listed if {
	input.plugin == "licence"
	some list in ["allow", "deny"]
	input.config[list]
}

exempt_component(finding) if {
	input.config.development == false
	finding.facts.development
}

# Thousands of components share a few expressions, so each is judged once.
refused_options contains options if {
	some options in {finding.facts.options | some finding in input.findings}
	every terms in options {
		some term in terms
		not acceptable_licence(term)
	}
}
