package uah.builtin.gate_test

import data.uah.builtin.gate

scan(config, finding) := detail if {
	detail := gate.decision.detail with input as {"plugin": "secrets", "config": config, "findings": [finding]}
}

test_a_secret_fails if {
	scan({}, {"rule": "jwt", "message": "m", "facts": {"secret": true}}).verdict == "fail"
}

test_a_new_inline_allow_is_only_listed if {
	detail := scan({"strict": true}, {"rule": "new-inline-allow", "message": "m"})
	detail.verdict == "pass"
	count(detail.hidden) == 0
}

test_an_archive_fails_only_a_strict_scan if {
	archive := {"rule": "not-scanned", "path": "a.zip", "message": "m"}
	scan({}, archive).verdict == "pass"
	scan({"strict": true}, archive).verdict == "fail"
}

test_an_unreadable_file_leaves_no_verdict if {
	scan({}, {"rule": "unreadable", "path": "a", "message": "m"}).verdict == "error"
}

test_a_moved_submodule_that_was_not_read_leaves_no_verdict_from_edition_2 if {
	listed := {"rule": "not-scanned", "path": "lib", "message": "m"}
	moved := object.union(listed, {"facts": {"moved": true}})
	verdict_in(2, moved) == "error"
	verdict_in(2, listed) == "pass"
	verdict_in(1, moved) == "pass"
}

verdict_in(edition, finding) := detail.verdict if {
	facts := {"plugin": "secrets", "edition": edition, "config": {}, "findings": [finding]}
	detail := gate.decision.detail with input as facts
}

test_another_plugins_moved_file_is_no_submodule if {
	finding := {"rule": "note", "path": "a", "message": "m", "facts": {"moved": true}}
	gate.unmeasured == set() with input as {"plugin": "own.wasm", "edition": 2, "findings": [finding]}
}
