package uah.builtin.plan_test

untrusted := {"call": {"untrusted": {"sources": ["docs.example"], "hosts": [], "written": ["tools/mine.py"]}}}

interpreting(args) := line_of([{"program": "python", "command": "python", "args": args, "does": ["build"]}])

test_outside_content_makes_instructions_and_workflows_read_only if {
	guarded := {"<instructions>", "<workflows>"}
	plan([line_of([script]), untrusted]).read_only & guarded == guarded
	plan([line_of([script])]).read_only & guarded == set()
	plan([line_of([script]), untrusted, observing]).read_only & guarded == set()
	allowed := {"permissions": {"rules": {"untrusted-workflow": "allow"}}}
	plan([line_of([script]), untrusted, allowed]).read_only & guarded == {"<instructions>"}
}

test_a_script_that_the_session_wrote_goes_through_the_proxy if {
	plan([interpreting(["mine.py"]), untrusted]).network == "proxy"
	by_path := {"program": "mine.py", "command": "mine.py", "path": "./tools/mine.py", "args": [], "does": ["build"]}
	plan([line_of([by_path]), untrusted]).network == "proxy"
	by_go := {"program": "go", "command": "go run", "args": ["run", "tools/mine.py"], "does": ["build"]}
	plan([line_of([by_go]), untrusted]).network == "proxy"
}

test_other_work_keeps_the_network if {
	plan([interpreting(["mine.py"])]).network == "open"
	plan([interpreting(["theirs.py"]), untrusted]).network == "open"
	plan([interpreting(["-m", "pytest", "tools/mine.py"]), untrusted]).network == "open"
	plan([interpreting(["mine.py"]), untrusted, {"call": {"approved": true}}]).network == "open"
}

test_a_script_keeps_the_network_where_sends_are_allowed_or_granted[i] if {
	some i, change in [
		{"permissions": {"rules": {"untrusted-send": "allow"}}},
		{"granted": [{"access": "connect", "target": "192.0.2.1:5432"}]},
	]
	plan([interpreting(["mine.py"]), untrusted, change]).network == "open"
}

test_a_path_counts_only_where_it_is_the_script if {
	reader := {"program": "mine.py", "command": "mine.py", "path": "./mine.py", "args": [], "does": ["read"]}
	plan([line_of([reader]), untrusted]).network == "open"
	python := object.union(run("python -- mine.py", ["build"]), {"path": ".venv/bin/python"})
	plan([line_of([python]), untrusted]).network == "proxy"
}
