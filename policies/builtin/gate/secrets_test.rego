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
