package uah.builtin.plan_test

uah(line) := [asks(run(line, [])), {"purpose": "channel", "confine": {"mode": "full"}, "program": {"line": []}}]

test_a_listed_command_runs_outside_with_its_listed_flags if {
	asked := uah("uah gate check -- --staged --output=json=a --no-run --base main")
	refusals(asked) == set()
	plan(asked).tier == "none"
	plan(asked).channel == {
		"command": "gate check",
		"flags": {"--staged": "nothing", "--output": "output", "--base": "commit"},
		"operands": "text",
	}
	plan(uah("uah goal check")).channel.operands == "input"
}

test_any_other_command_does_not if {
	refusals(uah("uah evidence verify")) == {"not-listed"}
	refusals(uah("uah gate checks")) == {"not-listed"}
	refusals(uah("uah watch")) == {"not-listed", "persons-command"}
	refusals(uah("uah session halt one --lift")) == {"not-listed", "persons-command"}
	refusals(uah("uah assets fetch")) == {"not-listed", "persons-command"}
	refusals(uah("uah approve")) == {"not-listed", "persons-command"}
	refusals(array.concat(uah("uah undo"), [{"program": {"outcome": "ask"}}])) == {"not-allowed"}
}

test_only_the_worker_and_gits_index_are_taken_from_the_caller if {
	variables := {"program": {"variables": ["UAH_WORKER", "UAH_FLOOR", "PATH"]}}
	plan(array.concat(uah("uah cycle status"), [variables])).pass == {"UAH_WORKER"}
}

test_a_served_programs_words_are_no_command_of_uah if {
	with_facts(run("gh run list", ["query"]), {}) == set()
	plan([asks(run("gh verify", ["query"])), {"confine": {"mode": "off"}}]).channel == {}
	plan([asks(view), {"program": {"variables": ["UAH_WORKER"]}}]).pass == set()
}
