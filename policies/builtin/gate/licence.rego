package uah.builtin.gate

# METADATA
# title: no-licence
# description: What is published needs a licence that its users can identify.
failing contains i if {
	input.plugin == "licence"
	input.distribution == "public"
	some i, finding in uncommon_licence_findings
	finding.rule in {"no-licence", "unknown-project-licence"}
}

# METADATA
# title: component-licence
# description: A component passes if one of its options has only acceptable licences.
failing contains i if {
	licences_are_listed
	count(refused_options) > 0 # for speed
	some i, finding in input.findings
	refused_options[finding.facts.options]
	not exempt_component(finding)
}

# METADATA
# title: unread-dependencies
# description: |
#   Lists promise nothing about dependencies that were not read. A named SBOM stands in for
#   them, unless it shows that it has no package of their ecosystem.
failing contains i if {
	licences_are_listed
	some i, finding in uncommon_licence_findings
	finding.rule in {"unread-dependencies", "unread-component"}
	not in_named_sbom(finding)
	not exempt_component(finding)
}

# METADATA
# title: unreadable-list
# description: A broken lock file may name any component.
unmeasured contains {"rule": "unreadable-list", "message": finding.message} if {
	licences_are_listed
	some finding in uncommon_licence_findings
	finding.rule == "unreadable-list"
}

# An unknown licence that passes, as it does a deny list, is still listed.
hidden contains i if {
	input.plugin == "licence"
	notes := {n |
		some n, finding in uncommon_licence_findings
		not finding.rule in {"no-licence", "unread-dependencies"}
	}
	listed := notes | failing
	some i, _ in input.findings
	not listed[i]
}

advice contains "replace the component, or change the licence gate's allow, deny or overrides" if {
	input.plugin == "licence"
	some i in unwaived
	input.findings[i].facts.options
	input.findings[i].rule != "unread-component"
}

# There may be thousands of components, so the rules above pass over them as seldom
# as they can, and each distinct expression is judged once.
uncommon_licence_findings[i] := finding if {
	some i, finding in input.findings
	finding.rule != "component-licence"
}

refused_options contains options if {
	some options in {finding.facts.options | some finding in input.findings}
	not usable_component(options)
}

licences_are_listed if {
	input.plugin == "licence"
	some list in ["allow", "deny"]
	input.config[list]
}

in_named_sbom(finding) if {
	input.config.sboms
	not finding.facts.outside_sboms
}

exempt_component(finding) if {
	input.config.development == false
	finding.facts.development
}

usable_component(options) if {
	some terms in options
	every term in terms {
		acceptable_licence(term)
	}
}
