package uah.builtin.tool_test

installing(finding, change) := object.union(
	{
		"edition": 2,
		"now": "2030-01-10T12:00:00Z",
		"dependencies": {"findings": [object.union(
			{"message": "a has CVE-1", "new": true, "pinned": true, "fingerprints": ["a@1", "CVE-1"]},
			finding,
		)]},
	},
	change,
)

waiving(waiver) := {"dependencies": {"waivers": [object.union({"expires": "2030-01-10"}, waiver)]}}

test_a_malicious_package_is_denied_in_edition_2 if {
	rulings(installing({"rule": "malicious"}, {})) == {"malicious-package": "deny"}
	rulings(installing({"rule": "malicious"}, {"edition": 1})) == {"malicious-package": "warn"}
	rulings(installing({"rule": "malicious", "possible": true}, {})) == {"doubtful-package": "ask"}
}

test_a_doubtful_package_asks if {
	rulings(installing({"rule": "lookalike", "pinned": false}, {})) == {"doubtful-package": "ask"}
	rulings(installing({"rule": "vulnerable"}, {})) == {"doubtful-package": "ask"}
	rulings(installing({"rule": "vulnerable", "pinned": false}, {})) == {"doubtful-package": "warn"}
	rulings(installing({"rule": "vulnerable", "new": false}, {})) == {}
}

test_the_next_step_names_the_package_or_version if {
	some slip in decided(installing({"rule": "lookalike", "resembles": "lodash"}, {})).ask
	startswith(slip.next, "install lodash")
	some flaw in decided(installing({"rule": "vulnerable", "fixed": "2.0.0"}, {})).ask
	flaw.next == "install version 2.0.0 or later"
}

test_the_gates_fail_on_holds_for_installs if {
	strict := {"edition": 1, "dependencies": {"fail_on": ["lookalike"]}}
	rulings(installing({"rule": "lookalike"}, strict)) == {"doubtful-package": "ask"}
	rulings(installing({"rule": "lookalike"}, {"dependencies": {"fail_on": []}})) == {"doubtful-package": "warn"}
}

test_the_gates_waivers_hold_for_installs if {
	every waiver in [{"fingerprint": "CVE-1"}, {"match": "CVE-1"}, {"rule": "vulnerable"}] {
		rulings(installing({"rule": "vulnerable"}, waiving(waiver))) == {}
	}
	every waiver in [{"fingerprint": "CVE-2"}, {"match": "CVE-2"}, {"rule": "lookalike"}, {"expires": "2030-01-09"}] {
		rulings(installing({"rule": "vulnerable"}, waiving(waiver))) == {"doubtful-package": "ask"}
	}
}

test_missing_advisories_are_said_of_an_install if {
	rulings({"edition": 2, "dependencies": {"error": "e"}}) == {"advisories-unread": "ask"}
	rulings({"edition": 1, "dependencies": {"error": "e"}}) == {"advisories-unread": "warn"}
	rulings({"edition": 2, "dependencies": {"uncovered": ["npm"]}}) == {"no-advisories": "warn"}
	rulings({"edition": 1, "dependencies": {"uncovered": ["npm"]}}) == {}
}

test_missing_advisories_do_not_hold_the_agent_up if {
	some reason in decided({"edition": 2, "dependencies": {"uncovered": ["npm"]}}).warn
	contains(reason.message, "not checked for malware or vulnerabilities")
	startswith(reason.next, "carry on")
}
