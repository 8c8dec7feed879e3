package uah.builtin.tool_test

reaching(host) := {"effects": {"hosts": [host], "facts": {"contact": [host]}}}

test_a_denied_host_is_denied if {
	hosts := {"hosts": {"deny": ["*.example.net"]}}
	rulings(permitted(reaching("a.b.example.net"), hosts)) == {"denied-host": "deny"}
	rulings(permitted(reaching("*"), hosts)) == {"denied-host": "deny"}
	rulings(permitted(reaching("example.org"), hosts)) == {}
}

test_a_list_of_hosts_makes_others_ask if {
	hosts := {"hosts": {"allow": ["example.org"]}}
	rulings(permitted(reaching("example.org"), hosts)) == {}
	rulings(permitted(reaching("example.org.example.net"), hosts)) == {"unlisted-host": "ask"}
	rulings(permitted({"effects": {"hosts": ["localhost"]}}, hosts)) == {}
}

test_an_upload_asks_unless_its_host_is_listed if {
	rulings(with_fact("upload", "example.org")) == {"upload": "ask"}
	rulings(permitted(with_fact("upload", "example.org"), {"hosts": {"upload": ["example.org"]}})) == {}
}

test_an_open_port_asks_unless_it_is_listed if {
	rulings(permitted(with_fact("expose", "port 80"), {"ports": [8000]})) == {"expose": "ask"}
	rulings(permitted(with_fact("expose", "port 8000"), {"ports": [8000]})) == {}
}

test_a_host_that_takes_uploads_needs_no_other_listing if {
	rulings(permitted(reaching("example.net"), {"hosts": {"allow": ["example.org"], "upload": ["example.net"]}})) == {}
}

fetching(kind) := permitted(
	{"effects": {"hosts": ["example.net"], "facts": {kind: ["example.net"]}}},
	{"hosts": {"allow": ["example.org"]}},
)

test_a_list_of_hosts_covers_registries_and_proxies if {
	rulings(fetching("registry")) == {"unlisted-host": "ask"}
	rulings(fetching("proxy")) == {"unlisted-host": "ask"}
}

test_the_host_in_a_packages_name_counts_from_edition_2 if {
	rulings(object.union(fetching("package-host"), {"edition": 1})) == {}
	rulings(object.union(fetching("package-host"), {"edition": 2})) == {"unlisted-host": "ask"}
	rulings(object.union(fetching("query"), {"edition": 2})) == {}
}
