package uah.builtin.tool_test

after(read, effects) := {
	"guards": {"untrusted": true, "configuration": true},
	"session": {"untrusted": read, "hosts": ["used.example"]},
	"effects": effects,
}

sending(send) := after(["docs.example"], {"outside": {"sends": [object.union({"host": "new.example"}, send)]}})

unguarded(change) := object.union(change, {"guards": {"untrusted": false, "configuration": false}})

test_instructions_and_workflows_ask_only_after_outside_content if {
	every kind, rule in {"instructions": "untrusted-instructions", "workflows": "untrusted-workflow"} {
		edit := {"steering": {kind: ["a"]}}
		rulings(after(["docs.example"], edit)) == {rule: "ask"}
		rulings(after([], edit)) == {}
		rulings(unguarded(after(["docs.example"], edit))) == {}
	}
}

test_a_download_straight_into_instructions_asks if {
	effects := {"steering": {"instructions": ["AGENTS.md"]}, "outside": {"sources": ["100%s.example"]}}
	some reason in decided(after([], effects)).ask
	reason.message == concat("", [
		"This session has read outside content (100%s.example), ",
		"and would change what agents are told: AGENTS.md.",
	])
}

test_data_for_a_new_host_asks if {
	some_data := [
		{"data": "file"}, {"data": "commits"}, {"data": "file", "host": "*"},
		{"data": "text", "longest": 201}, {"data": "text", "longest_word": 65},
	]
	every send in some_data {
		rulings(sending(send)) == {"untrusted-send": "ask"}
		rulings(unguarded(sending(send))) == {}
	}
}

test_an_upload_asks_even_where_uploads_are_allowed if {
	upload := object.union(sending({"data": "text"}), with_fact("upload", "new.example"))
	rulings(permitted(upload, {"rules": {"upload": "allow"}})) == {"untrusted-send": "ask"}
}

test_reading_and_known_hosts_go_on if {
	rulings(sending({"data": "text", "longest": 200, "longest_word": 64})) == {}
	rulings(sending({"data": "commits", "origin": true})) == {}
	rulings(sending({"data": "file", "host": "used.example"})) == {}
	rulings(permitted(sending({"data": "file"}), {"hosts": {"upload": ["*.example"]}})) == {}
}

test_a_first_request_is_not_led_by_its_own_answer if {
	first := {"outside": {"sources": ["new.example"], "sends": [{"host": "new.example", "data": "file"}]}}
	rulings(after([], first)) == {}
}

test_servers_and_the_own_block_ask_in_any_session if {
	every kind, rule in {"servers": "add-mcp-server", "own_block": "edit-own-block"} {
		rulings(after([], {"steering": {kind: ["a"]}})) == {rule: "ask"}
		rulings(unguarded(after([], {"steering": {kind: ["a"]}}))) == {}
	}
}

test_a_host_that_is_not_known_is_in_no_list if {
	send := sending({"data": "file", "host": "*"})
	rulings(permitted(send, {"hosts": {"upload": ["*"]}})) == {"untrusted-send": "ask"}
}
