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
