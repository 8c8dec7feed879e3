package uah.builtin.tool

# METADATA
# title: malicious-package
# description: An advisory says that the package does harm, which it can as soon as it is installed.
objections contains package_objection("malicious-package", finding) if {
	some finding in new_package_findings
	package_rule(finding) == "malicious-package"
	stops_install(finding)
}

# METADATA
# title: doubtful-package
# description: The name is one slip from another, the version has a known vulnerability, or some versions are malicious.
objections contains package_objection("doubtful-package", finding) if {
	some finding in new_package_findings
	package_rule(finding) == "doubtful-package"
	stops_install(finding)
}

# METADATA
# title: advisories-unread
# description: A package cannot be cleared by advisories that could not be read in time.
# scope: rule
objections contains object.union(unread_advisories, {"level": 3}) if {
	"malicious" in install_rules
}

warn contains unread_advisories if not "malicious" in install_rules

warn contains object.remove(package_objection(package_rule(finding), finding), ["level"]) if {
	some finding in new_package_findings
	not stops_install(finding)
}

# METADATA
# title: no-advisories
# description: With no advisories for an ecosystem, finding nothing in a package says nothing.
# scope: rule
warn contains {
	"rule": "no-advisories",
	"message": sprintf(
		"These packages were not checked for malware or vulnerabilities, because there are no advisories for %s.",
		[concat(", ", uncovered)],
	),
	"next": "carry on; a person can see how to get them with: uah advisories fetch --help",
} if {
	"malicious" in install_rules
	uncovered := input.dependencies.uncovered
}

unread_advisories := {
	"rule": "advisories-unread",
	"message": sprintf("The packages could not be checked: %s.", [input.dependencies.error]),
	"next": "run `uah gate check dependencies`, which reads the advisories once, and try again",
}

package_objection(rule, finding) := {
	"rule": rule,
	"level": 3,
	"message": sprintf("The dependencies gate says, under its rule %s: %s.", [finding.rule, finding.message]),
	"next": package_step(finding),
}

package_rule(finding) := "malicious-package" if {
	finding.rule == "malicious"
	not finding.possible
} else := "doubtful-package"

package_step(finding) := sprintf("install %s if you meant it; otherwise say why this is the right name", [name]) if {
	name := finding.resembles
} else := sprintf("install version %s or later", [version]) if {
	version := finding.fixed
} else := "check the name, choose another package or version, or ask a person"

default install_rules := set()

install_rules := {rule | some rule in input.dependencies.fail_on} if {
	input.dependencies.fail_on
} else := {"malicious", "vulnerable", "lookalike"} if {
	input.edition >= 2
}

# Which version a bare name installs is not known here, so the gate judges its vulnerabilities afterwards.
stops_install(finding) if {
	finding.rule in install_rules
	[finding.rule, finding.pinned] != ["vulnerable", false]
}

new_package_findings contains finding if {
	some finding in input.dependencies.findings
	finding.new
	not is_waived(finding)
}

is_waived(finding) if {
	some waiver in input.dependencies.waivers
	waiver.expires >= substring(input.now, 0, 10)
	object.get(waiver, "rule", finding.rule) == finding.rule
	object.get(waiver, "fingerprint", finding.fingerprints[0]) in finding.fingerprints
	contains(finding.message, object.get(waiver, "match", ""))
}
