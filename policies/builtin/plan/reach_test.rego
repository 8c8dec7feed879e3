package uah.builtin.plan_test

listed := {"permissions": {"hosts": {"allow": ["example.com"]}}}

unknown := line_of([run("acme -- sync", ["unknown-program"])])

test_a_list_of_hosts_binds_scripts if {
	plan([]).network == "open"
	plan([listed]).network == "proxy"
	plan([listed, {"granted": [{"access": "host", "target": "a.org"}]}]).network == "proxy"
	plan([listed, {"granted": [{"access": "connect", "target": "192.0.2.1:5432"}]}]).network == "open"
}

test_an_approved_call_reaches_the_hosts_that_it_named if {
	named := {"call": {"runs": [script], "hosts": ["*", "a.org"]}}
	plan([listed, named]).hosts == set()
	plan([listed, named, {"call": {"approved": true}}]).hosts == {"a.org"}
}

test_secret_variables_are_kept_by_the_profile_or_an_approval if {
	plan([{"confine": {"env": ["ACME_*"]}}]).env == {"ACME_*"}
	revealed := {"call": {"runs": [script], "facts": {"reveal-secret": ["$API_KEY", "gh auth token"]}}}
	plan([revealed]).env == set()
	plan([revealed, {"call": {"approved": true}}]).env == {"API_KEY"}
}

test_an_unknown_program_gets_less_than_a_script if {
	sockets := {"confine": {"sockets": ["/run/a.sock"]}}
	p := plan([unknown, sockets, {"call": {"uncovered": ["notes.local"], "writes": ["/tmp/out", "a.txt"]}}])
	[p.network, p.sockets, p.unknown, p.change] == ["none", set(), {"acme"}, {"/tmp/out"}]
	p.write == {"<worktree>", "<own temp>", "<caches>"}
	p.read_only - plan([]).read_only == {"<git>", "./notes.local"}
	plan([unknown, {"granted": [{"access": "connect", "target": "192.0.2.1:80"}]}]).network == "open"
	plan([sockets]).sockets == {"/run/a.sock"}
	plan([unknown, observing, {"call": {"writes": ["~/a"]}}]).change == set()
}

test_a_program_that_a_person_vouches_for_gets_a_scripts_plan[i] if {
	some i, change in [
		{"call": {"approved": true}},
		{"call": {"approved_programs": ["acme"]}},
		{"permissions": {"programs": {"acme": 1}}},
		{"permissions": {"programs": {"acme sync": 1}}},
		{"permissions": {"rules": {"unknown-program": "allow"}}},
		{"permissions": {"levels": {"unknown": "warn"}}},
	]
	plan([unknown, change]).unknown == set()
}

test_vouching_for_another_program_does_not_count if {
	other := {"call": {"approved_programs": ["other"]}, "permissions": {"programs": {"acme push": 1, "ac": 1}}}
	plan([unknown, other]).unknown == {"acme"}
}

test_husky_does_not_install_itself_again if {
	install := run("npm install", ["install"])
	husky := {"git": {"husky": true}}
	plan([line_of([install]), husky]).set == {"HUSKY": "0"}
	plan([line_of([install])]).set == {}
	plan([line_of([script]), husky]).set == {}
	plan([line_of([install, run("git commit", ["commit"])]), husky]).set == {}
}

test_a_served_program_is_not_limited_by_its_neighbour if plan([asks(view), unknown]).unknown == set()
