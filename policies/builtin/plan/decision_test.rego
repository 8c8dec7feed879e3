package uah.builtin.plan_test

import data.uah.builtin.plan as rules

base := {
	"edition": 2,
	"purpose": "call",
	"tier": "full",
	"confine": {},
	"permissions": {"mode": "enforce", "hosts": {}},
	"git": {},
	"granted": [],
}

# run takes a command and its further arguments apart at "--".
run(line, does) := {
	"program": words[0],
	"command": split(line, " -- ")[0],
	"args": [word | some word in array.slice(words, 1, count(words)); word != "--"],
	"does": does,
} if {
	words := split(line, " ")
}

script := run("sh -- job.sh", ["build"])

line_of(runs) := {"call": {"runs": runs}}

approved(runs) := {"call": {"runs": runs, "approved": true}}

plan(changes) := result if {
	result := rules.decision.detail with input as object.union_n(array.concat([base], changes))
}

refusals(changes) := {reason.rule | some reason in denials} if {
	denials := rules.decision.deny with input as object.union_n(array.concat([base], changes))
}

test_the_tier_is_the_machines if {
	plan([]).tier == "full"
	plan([{"tier": "basic"}]).tier == "basic"
	plan([{"tier": "none"}]).why == "nothing here can confine"
}

test_nothing_confines[i] if {
	some i, changes in [
		[{"confine": {"mode": "off"}, "demanded": true}],
		[{"edition": 1}],
		[{"permissions": {"mode": "observe"}}],
		[approved([run("sudo", ["elevate"])])],
		[approved([run("systemctl", ["administer"])])],
	]
	plan(changes).tier == "none"
}

test_it_confines_all_the_same[i] if {
	some i, changes in [
		[{"edition": 1, "demanded": true}],
		[{"edition": 1, "confine": {"mode": "auto"}}],
		[{"permissions": {"mode": "observe"}, "demanded": true}],
		[{"permissions": {"mode": "observe"}, "purpose": "gate"}],
		[{"permissions": {"mode": "observe"}, "confine": {"mode": "basic"}}],
		[line_of([run("sudo", ["elevate"])])],
		[approved([script])],
		[approved([object.union(run("sudo", ["elevate"]), {"remote": "host"})])],
	]
	plan(changes).tier == "full"
}

test_a_command_below_the_demanded_tier_is_refused if {
	refusals([{"confine": {"mode": "full"}, "tier": "basic"}]) == {"below-tier"}
	refusals([{"confine": {"mode": "basic"}, "tier": "none"}]) == {"below-tier"}
	refusals([{"confine": {"mode": "basic"}}, approved([run("sudo", ["elevate"])])]) == {"below-tier"}
	refusals([{"confine": {"mode": "basic"}, "tier": "basic"}]) == set()
	refusals([{"confine": {"mode": "auto"}, "tier": "none"}]) == set()
}
