package uah.builtin.gate_test

import data.uah.builtin.gate

fresh_source := {"path": "npm.zip", "fetched": "2030-01-09T00:00:00Z"}

packages_with(finding, change) := object.union(
	{
		"plugin": "dependencies",
		"edition": 2,
		"now": "2030-01-10T12:00:00Z",
		"auto": true,
		"config": {},
		"metrics": {"files": 1},
		"details": {"advisories": [fresh_source], "uncovered": []},
		"findings": [object.union({"rule": "vulnerable", "message": "m", "facts": {}}, finding)],
	},
	change,
)

# package_ruling gives the verdict, and the rules that warn.
package_ruling(finding, change) := [verdict, {reason.rule | some reason in warnings}] if {
	# regal ignore:external-reference
	[verdict, warnings] := [gate.verdict, gate.warn] with input as packages_with(finding, change)
}

earlier_flaw := {"facts": {"new": false}}

test_each_rule_fails_in_edition_2_and_warns_before if {
	every rule in {"vulnerable", "malicious", "lookalike", "install-script", "unlocked"} {
		package_ruling({"rule": rule, "facts": {"new": true}}, {}) == ["fail", set()]
		package_ruling({"rule": rule, "facts": {"new": true}}, {"edition": 1}) == ["pass", {rule}]
	}
}

test_fail_on_comes_before_the_edition if {
	package_ruling({}, {"edition": 1, "config": {"fail_on": ["vulnerable"]}}) == ["fail", set()]
	package_ruling({}, {"config": {"fail_on": ["malicious"]}}) == ["pass", {"vulnerable"}]
}

test_what_the_base_had_is_only_reported if {
	package_ruling(earlier_flaw, {}) == ["pass", set()]
	package_ruling({"rule": "malicious", "facts": {"new": false}}, {}) == ["pass", {"malicious"}]
}

test_a_lookalike_fails_only_where_it_was_typed if {
	package_ruling({"rule": "lookalike"}, {}) == ["pass", set()]
	package_ruling({"rule": "lookalike", "facts": {"new": true, "via": "a"}}, {}) == ["pass", set()]
}

test_development_packages_can_be_let_off if {
	lenient := {"config": {"development": false}}
	package_ruling({"facts": {"development": true}}, lenient)[0] == "pass"
	package_ruling({"facts": {"development": true}}, {})[0] == "fail"
	package_ruling({"facts": {"development": false}}, lenient)[0] == "fail"
	package_ruling({"rule": "malicious", "facts": {"development": true}}, lenient)[0] == "fail"
}

test_a_waiver_covers_an_advisorys_aliases if {
	flaw := {"fingerprint": "a@1 GHSA-1", "facts": {"aliases": ["GHSA-1", "CVE-1"]}}
	waiver := {"waivers": [{"fingerprint": "CVE-1", "reason": "r", "expires": "2031-01-01"}]}
	package_ruling(flaw, waiver) == ["pass", set()]
	package_ruling(flaw, object.union(waiver, {"edition": 1})) == ["pass", set()]
	package_ruling(flaw, {"waivers": [object.union(waiver.waivers[0], {"fingerprint": "CVE-2"})]})[0] == "fail"
}

test_an_unreadable_lock_file_is_an_error_once_the_gate_can_fail if {
	waiver := {"edition": 1, "waivers": [{"reason": "r", "expires": "2031-01-01"}]}
	package_ruling({"rule": "unreadable"}, waiver) == ["pass", {"unreadable"}]
	package_ruling({"rule": "unreadable"}, {})[0] == "error"
	package_ruling({"rule": "unreadable", "facts": {"new": false}}, {}) == ["pass", {"unreadable"}]
}

test_missing_advisories_are_said if {
	package_ruling(earlier_flaw, {"details": {"uncovered": ["npm"]}}) == ["pass", {"no-advisories"}]
	broken := {"edition": 1, "details": {"advisories_error": "e"}}
	package_ruling(earlier_flaw, broken) == ["pass", {"advisories-unread"}]
	package_ruling(earlier_flaw, object.union(broken, {"edition": 2})) == ["error", set()]
	package_ruling(earlier_flaw, object.union(broken, {"config": {"advisories": ["osv"]}})) == ["error", set()]
}

test_age_is_counted_from_the_fetch if {
	gate.details.advisories[0].age_days == 1 with input as packages_with({}, {})
	package_ruling(earlier_flaw, {"now": "2030-01-16T12:00:00Z"}) == ["pass", set()]
	package_ruling(earlier_flaw, {"now": "2030-01-17T12:00:00Z"}) == ["pass", {"old-advisories"}]
	package_ruling(earlier_flaw, {"now": "2030-01-17T12:00:00Z", "config": {"max_age_days": 8}}) == ["pass", set()]
}

test_an_unknown_age_warns if {
	package_ruling(earlier_flaw, {"details": {"advisories": [{"path": "osv"}]}}) == ["pass", {"advisories-age-unknown"}]
	package_ruling(earlier_flaw, {"now": "2029-01-01T00:00:00Z"}) == ["pass", {"advisories-age-unknown"}]
	package_ruling(earlier_flaw, {"details": {"advisories": [{"path": "osv", "base": true}]}}) == ["pass", set()]
}

test_no_list_of_packages_is_nothing_to_measure if {
	package_ruling({}, {"metrics": {"files": 0}, "findings": []})[0] == "skipped"
}

test_other_gates_have_no_dependency_rules if {
	package_ruling({"rule": "unreadable"}, {"plugin": "secrets", "details": {"uncovered": ["npm"]}})[1] == set()
	count(gate.dependency_rules_that_fail) == 0 with input as packages_with({}, {"plugin": "secrets"})
}

test_a_warning_counts_only_its_own_rules_open_findings if {
	findings := [
		{"rule": "vulnerable", "message": "old", "facts": {"new": false}},
		{"rule": "unlocked", "message": "loose", "facts": {}},
		{"rule": "vulnerable", "message": "new", "facts": {}},
	]
	warnings := gate.warn with input as packages_with({}, {"edition": 1, "findings": findings})
	warnings == {{"rule": "unlocked", "message": "loose"}, {"rule": "vulnerable", "message": "new"}}
}

test_an_expired_waiver_silences_no_warning if {
	expired := {"edition": 1, "waivers": [{"reason": "r", "expires": "2029-01-01"}]}
	package_ruling({}, expired) == ["pass", {"vulnerable", "waiver-expired"}]
}

test_another_plugins_details_and_settings_mean_nothing_here if {
	other := {"plugin": "own.wasm", "metrics": {"files": 0}, "details": {"advisories_error": "e"}}
	package_ruling({}, object.union(other, {"findings": []})) == ["pass", set()]
	facts := packages_with({}, {"plugin": "own.wasm", "config": {"fail_on": ["vulnerable"]}})
	count(gate.dependency_rules_that_fail) == 0 with input as facts
}
