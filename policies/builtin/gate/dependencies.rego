package uah.builtin.gate

# METADATA
# title: bad-dependency
# description: |
#   A vulnerable or malicious package, a lookalike name, a new install script or a manifest that its
#   lock file does not match fails the gate, if config.fail_on lists its rule. That has all five in edition 2.
failing contains i if {
	some i in dependency_objections
	input.findings[i].rule in dependency_rules_that_fail
}

# METADATA
# title: unreadable
# description: A lock file that cannot be read may name any package.
unmeasured contains {"rule": "unreadable", "message": concat("", [place(finding), finding.message])} if {
	count(dependency_rules_that_fail) > 0
	some finding in input.findings
	finding.rule == "unreadable"
	not finding.facts.new == false
}

# METADATA
# title: advisories-unread
# description: Advisories that the profile names, or that the gate would fail on, must be there to be read.
# scope: rule
unmeasured contains unread_advisories if advisories_are_needed

warn contains unread_advisories if not advisories_are_needed

# METADATA
# title: dependency-warning
# description: What does not fail the gate is still said, once for each rule.
warn contains {"rule": rule, "message": concat("", [place(first), first.message, more(count(positions) - 1)])} if {
	some rule in {input.findings[i].rule | some i in dependency_warnings} # for speed
	positions := [i | some i in dependency_warnings; input.findings[i].rule == rule]
	first := input.findings[min(positions)]
}

# METADATA
# title: no-advisories
# description: With no advisories for an ecosystem, finding nothing in its packages says nothing.
warn contains {
	"rule": "no-advisories",
	"message": concat("", [
		"there are no advisories for ", concat(", ", input.details.uncovered),
		", so vulnerable and malicious packages were not looked for; see: uah advisories fetch --help",
	]),
} if {
	input.plugin == "dependencies"
	count(input.details.uncovered) > 0
}

# METADATA
# title: old-advisories
# description: Advisories that were fetched more than config.max_age_days ago miss what has been found since.
warn contains {
	"rule": "old-advisories",
	"message": sprintf("%s was fetched %d days ago; run: uah advisories fetch", [source.path, source.age_days]),
} if {
	some source in dated_advisories
	source.age_days > object.get(input.config, "max_age_days", 7)
}

# METADATA
# title: advisories-age-unknown
# description: Age is counted from the fetch, so records that uah did not fetch may be of any age.
warn contains {
	"rule": "advisories-age-unknown",
	"message": sprintf("the age of %s is unknown, as uah advisories fetch did not bring it", [source.path]),
} if {
	some source in dated_advisories
	not source.age_days
	not source.base
}

# A waiver also silences a warning.
waived contains [i, w] if {
	input.plugin == "dependencies"
	some w in live_waivers
	some i, finding in input.findings
	finding.rule != "unreadable"
	covers(input.waivers[w], finding)
}

idle contains "there is no lock file, manifest or SBOM" if {
	input.plugin == "dependencies"
	input.metrics.files == 0
}

details["advisories"] := dated_advisories

dated_advisories := [with_age(source) | some source in input.details.advisories] if input.plugin == "dependencies"

# A fetch that is dated more than a day ahead gives no age.
with_age(source) := object.union(source, {"age_days": max([0, days])}) if {
	days := floor((time.parse_rfc3339_ns(input.now) - time.parse_rfc3339_ns(source.fetched)) / 86400000000000)
	days >= -1
} else := source

unread_advisories := {"rule": "advisories-unread", "message": input.details.advisories_error} if {
	input.plugin == "dependencies"
}

advisories_are_needed if input.config.advisories

advisories_are_needed if count(dependency_rules_that_fail) > 0

dependency_rules := {"vulnerable", "malicious", "lookalike", "install-script", "unlocked"}

default dependency_rules_that_fail := set()

dependency_rules_that_fail := {rule | some rule in input.config.fail_on} if {
	input.plugin == "dependencies"
	input.config.fail_on
} else := dependency_rules if {
	input.plugin == "dependencies"
	input.edition >= 2
}

dependency_objections contains i if {
	input.plugin == "dependencies"
	some i, finding in input.findings
	not finding.facts.new == false
	not is_tolerated(finding)
}

# What the base already had is only listed, unless it is malicious or hides other packages.
dependency_warnings := ((dependency_objections | lasting_dangers) - failing) - {pair[0] | some pair in waived}

lasting_dangers contains i if {
	input.plugin == "dependencies"
	some i, finding in input.findings
	finding.rule in {"malicious", "unreadable"}
}

# A name can be a slip only where someone has just typed it.
is_tolerated(finding) if {
	finding.rule == "lookalike"
	not just_typed(finding)
}

is_tolerated(finding) if {
	input.config.development == false
	finding.facts.development
	finding.rule != "malicious"
}

just_typed(finding) if {
	finding.facts.new
	not finding.facts.via
}
