package uah.builtin.gate_test

import data.uah.builtin.gate

licensed(distribution, config, finding) := detail if {
	facts := {"plugin": "licence", "distribution": distribution, "config": config, "findings": [finding]}

	detail := gate.decision.detail with input as facts
}

component(options) := {"rule": "component-licence", "message": "m", "facts": {"options": options, "development": true}}

test_component_verdicts[name] if {
	classpath := "GPL-2.0-only WITH Classpath-exception-2.0"
	some name, [config, options, verdict] in {
		"no lists": [{}, [["GPL-3.0-only"]], "pass"],
		"allowed": [{"allow": ["mit"]}, [["MIT"]], "pass"],
		"not a relative": [{"allow": ["MIT"]}, [["MIT-0"]], "fail"],
		"nothing allowed": [{"allow": []}, [["MIT"]], "fail"],
		"or": [{"allow": ["MIT"]}, [["GPL-3.0-only"], ["MIT"]], "pass"],
		"and": [{"allow": ["MIT"]}, [["GPL-3.0-only", "MIT"]], "fail"],
		"or, one denied": [{"deny": ["GPL-3.0-only"]}, [["GPL-3.0-only"], ["MIT"]], "pass"],
		"deny wins": [{"allow": ["BSD-*"], "deny": ["BSD-4-Clause"]}, [["BSD-4-Clause"]], "fail"],
		"prefix": [{"deny": ["GPL-*"]}, [["GPL-2.0-only"]], "fail"],
		"prefix, not infix": [{"deny": ["GPL-*"]}, [["LGPL-2.1-only"]], "pass"],
		"deprecated id": [{"deny": ["LGPL-3.0-only"]}, [["LGPL-3.0"]], "fail"],
		"later version": [{"allow": ["GPL-3.0-only"]}, [["GPL-2.0-or-later"]], "pass"],
		"earlier version": [{"allow": ["GPL-2.0-only"]}, [["GPL-3.0+"]], "fail"],
		"fixed version": [{"allow": ["GPL-3.0-only"]}, [["GPL-2.0-only"]], "fail"],
		"with, by name": [{"allow": [classpath], "deny": ["GPL-2.0"]}, [["GPL-2.0-with-classpath-exception"]], "pass"],
		"with, licence denied": [{"deny": ["GPL-2.0"]}, [[classpath]], "fail"],
		"without": [{"allow": [classpath]}, [["GPL-2.0-only"]], "fail"],
		"unknown, allow list": [{"allow": ["*"]}, [["NOASSERTION"]], "fail"],
		"unknown, deny list": [{"deny": ["MIT"]}, [["NOASSERTION"]], "pass"],
		"later version of another": [{"allow": ["MPL-3.0"]}, [["GPL-2.0-or-later"]], "fail"],
		"with, another denied": [{"deny": ["MIT"]}, [[classpath]], "pass"],
		"development": [{"allow": ["MIT"], "development": false}, [["ISC"]], "pass"],
	}
	licensed("private", config, component(options)).verdict == verdict
}

test_only_refused_components_are_listed if {
	licensed("private", {"allow": ["MIT"]}, component([["MIT"]])).hidden == {0}
	licensed("private", {"allow": ["MIT"]}, component([["ISC"]])).hidden == set()
}

test_only_a_public_repository_needs_a_licence if {
	licensed("public", {}, {"rule": "no-licence", "message": "m"}).verdict == "fail"
	licensed("private", {}, {"rule": "no-licence", "message": "m"}).verdict == "pass"
}

test_unread_dependencies_matter_once_licences_are_listed if {
	unread := {"rule": "unread-dependencies", "message": "m"}
	licensed("private", {}, unread).verdict == "pass"
	licensed("private", {"deny": ["MIT"]}, unread).verdict == "fail"
	licensed("private", {"deny": ["MIT"], "sboms": "sbom.json"}, unread).verdict == "pass"
	licensed("private", {"deny": ["MIT"]}, {"rule": "unreadable-list", "message": "m"}).verdict == "error"
}

test_only_the_refused_component_that_ships_fails if {
	shipped := {"facts": {"development": false}}
	detail := judged({"plugin": "licence", "config": {"allow": ["MIT"], "development": false}, "findings": [
		object.union(component([["MIT"]]), shipped),
		object.union(component([["ISC"]]), shipped),
		component([["ISC"]]),
	]}).detail
	[detail.failing, count(detail.next)] == [{1}, 1]
}

test_only_a_refused_component_is_to_be_replaced if {
	findings := [component([["MIT"]]), {"rule": "no-licence", "message": "m"}]
	judged({"plugin": "licence", "distribution": "public", "findings": findings}).detail.next == set()
}

test_a_note_is_shown_and_fails_nothing if {
	detail := licensed("public", {"allow": ["MIT"]}, {"rule": "conflict", "message": "m"})
	[detail.verdict, detail.hidden] == ["pass", set()]
}

test_what_does_not_matter_is_not_shown if {
	licensed("private", {}, {"rule": "no-licence", "message": "m"}).hidden == {0}
	licensed("private", {"sboms": "sbom.json"}, {"rule": "unreadable-list", "message": "m"}).verdict == "pass"
}

test_what_was_not_read[name] if {
	some name, [config, facts, verdict] in {
		"no sbom": [{"deny": []}, {}, "fail"],
		"in the sbom": [{"deny": [], "sboms": ["s"]}, {"outside_sboms": false}, "pass"],
		"outside the sbom": [{"deny": [], "sboms": ["s"]}, {"outside_sboms": true}, "fail"],
		"development": [{"deny": [], "development": false}, {"development": true}, "pass"],
	}
	licensed("private", config, {"rule": "unread-dependencies", "message": "m", "facts": facts}).verdict == verdict
}

test_an_absent_component_is_fetched_not_replaced if {
	facts := {"options": [["NOASSERTION"]], "fix": "go mod download"}
	finding := {"rule": "unread-component", "message": "m", "facts": facts}
	licensed("private", {"allow": ["MIT"]}, finding).next == {"go mod download"}
}
