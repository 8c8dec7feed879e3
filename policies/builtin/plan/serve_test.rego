package uah.builtin.plan_test

# asks is a program that its line named, asking for a launch of its own.
asks(asked) := {
	"purpose": "program",
	"call": {"runs": [asked]},
	"program": {"run": asked, "outcome": "allow", "rules": [], "line": [asked]},
}

with_facts(asked, facts) := refusals([asks(asked), {"program": facts}])

view := run("gh pr view -- 1", ["query"])

test_a_program_is_served_for_the_command_that_its_line_named if {
	with_facts(view, {}) == set()
	with_facts(view, {"line": [run("gh pr view -- 2", ["query"])]}) == set()
	with_facts(view, {"line": [run("gh pr list", ["query"])]}) == {"not-served"}
	with_facts(view, {"foreign": true}) == {"not-served"}
	plan([line_of([run("gh extra", ["unknown-program"])])]).serve == set()
}

test_an_argument_that_could_run_other_code_needs_an_approval if {
	proxied := run("ssh -- -oProxyCommand=x host", ["query"])
	with_facts(proxied, {}) == {"not-served"}
	with_facts(proxied, {"line_approved": true}) == set()
	with_facts(run("ssh -- host", ["query"]), {}) == set()
}

test_a_copy_within_the_machine_gets_no_keys if {
	copy := asks(run("rsync -- a b", ["edit"]))
	refusals([copy]) == {"not-served"}
	refusals([copy, {"call": {"hosts": ["example.com"]}}]) == set()
}

test_a_variable_is_passed_or_dropped_or_stops_the_serving if {
	harmless := {"variables": ["GH_REPO", "GH_PAGER", "TZ", "LD_PRELOAD", "EDITOR"], "idle_editors": ["EDITOR"]}
	with_facts(view, harmless) == set()
	plan([asks(view), {"program": harmless}]).pass == {"GH_REPO", "TZ", "EDITOR"}
	every name in ["GH_HOST", "GIT_SSH_COMMAND", "HOME", "EDITOR"] {
		with_facts(view, {"variables": [name]}) == {"not-served"}
	}
}

merging(line, asked, facts) := with_facts(run(asked, ["publish"]), object.union(
	{"outcome": "ask", "rules": ["publish"], "line_approved": true, "line": [run(line, ["publish"])]},
	facts,
))

test_an_approval_covers_the_arguments_that_a_person_saw if {
	merging("gh pr merge -- 1", "gh pr merge -- 1", {}) == set()
	merging("gh pr merge -- …", "gh pr merge -- 1", {}) == set()
	merging("gh pr merge -- 1", "gh pr merge -- 2", {}) == {"not-allowed"}
	merging("gh pr merge -- 1", "gh pr merge -- 1 --admin", {}) == {"not-allowed"}
	merging("gh pr merge -- …", "gh pr merge -- --admin", {}) == {"not-allowed"}
	merging("gh pr merge -- 1", "gh pr merge -- 1", {"line_approved": false}) == {"not-allowed"}
	merging("gh pr merge -- 1", "gh pr merge -- 1", {"outcome": "deny"}) == {"not-allowed"}
}

test_an_approval_does_not_cover_another_program if {
	merging("glab pr merge -- 1", "gh pr merge -- 1", {}) == {"not-allowed", "not-served"}
}
