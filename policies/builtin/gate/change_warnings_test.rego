package uah.builtin.gate_test

test_suppressions_and_pipeline_edits_warn_and_pass if {
	silenced := {"rule": "suppression-added", "path": "a.py", "line": 3, "message": "m"}
	edited := {"rule": "pipeline-changed", "path": ".gitlab-ci.yml", "message": "m"}
	decision := judged({"plugin": "change-warnings", "findings": [edited, silenced, silenced]})
	[decision.detail.verdict, decision.detail.summary] == ["pass", "for a reviewer to read"]
	decision.warn == {
		{"rule": "suppression-added", "message": "the change silences a check in a.py:3 (and 1 more)"},
		{"rule": "pipeline-changed", "message": "the change edits the CI pipeline in .gitlab-ci.yml"},
	}
	judged({"findings": [edited, silenced]}).warn == set()
}

test_a_new_inline_allow_warns if {
	findings := [{"rule": "new-inline-allow", "path": "a.py", "line": 1, "message": "m"}]
	decision := judged({"plugin": "secrets", "findings": findings})
	decision.warn == {{"rule": "inline-allow-added", "message": "the change allows a secret in a.py:1"}}
	judged({"findings": findings}).warn == set()
}
