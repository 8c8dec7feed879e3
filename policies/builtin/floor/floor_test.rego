package uah.builtin.floor_test

import data.uah.builtin.floor as rules

question(field, was, now) := {
	"now": "2030-01-02T03:04:05Z",
	"floor": "org",
	"repository": "example.com/team/api",
	"gates": ["secrets"],
	"confines": true,
	"open": [],
	"waivers": [],
	"differences": [{"field": field, "path": split(field, "."), "floor": was, "profile": now}],
}

# Each is refused the other way round.
tightenings := [
	["distribution", "private", "public"],
	["edition", 1, 2],
	["undo.enabled", false, true],
	["confine.mode", "off", null],
	["confine.mode", null, "auto"],
	["confine.mode", "auto", "basic"],
	["confine.mode", "basic", "full"],
	["confine.hide", null, ["customers/**"]],
	["confine.write", ["~/data"], null],
	["confine.read", [".env", "~/.npmrc"], [".env"]],
	["confine.sockets", ["/run/docker.sock"], null],
	["confine.env", ["ACME_TOKEN"], null],
	["gates.lint", null, {"plugin": "command"}],
	["gates.tests.command", null, ["make"]],
	["gates.tests.config.thresholds.coverage", null, 80],
	["gates.tests.config.thresholds.coverage", 70, 80],
	["gates.tests.config.thresholds.skipped.max", 5, 0],
	["gates.licence.config.allow", ["MIT", "ISC"], ["MIT"]],
	["gates.licence.config.deny", ["AGPL-*"], ["AGPL-*", "GPL-*"]],
	["gates.secrets.config.exclude", ["docs/**"], null],
	["waivers", [{"gate": "secrets"}], []],
	["permissions.mode", "observe", "enforce"],
	["permissions.hosts.allow", [], ["example.com"]],
	["permissions.programs.mytool", 1, 3],
	["permissions.programs.mytool", null, 4],
	["permissions.rules.publish", null, "deny"],
	["permissions.levels.2", "warn", "ask"],
	["permissions.skip_prompts_to_level", 1, 0],
	["cycle.states", ["implement"], ["implement", "review"]],
	["approvals.ttl", "1h0m0s", "5m0s"],
	["approvals.reuse", "always", "never"],
	["gates.tests.config.thresholds.skipped.max", null, 5],
	["permissions.skip_prompts_to_level", 1, null],
	["permissions.hosts.deny", [], ["example.com"]],
	["telemetry.continuous", false, true],
	["telemetry.endpoint", null, "https://example.com"],
	["telemetry.team", null, "payments"],
	["pause.allowed", null, false],
	["pause.allowed", true, false],
	["pause.max", null, "1h0m0s"],
	["pause.max", "1h0m0s", "5m0s"],
	["notify.team", null, {"to": "desktop"}],
	["memory.min_quality", 0.5, 0.8],
	["policies.sources.more", null, {"url": "a"}],
	["policies.packs", ["cloud"], ["cloud", "database"]],
	["session.check_stop", false, true],
	["session.limits.calls", null, 100],
	["session.limits.calls", 100, 50],
	["session.limits.time", "2h", "90m"],
]

test_tightening_is_allowed[i] if {
	some i, row in tightenings
	rules.decision.deny == set() with input as question(row[0], row[1], row[2])
}

test_loosening_is_refused[i] if {
	some i, row in tightenings
	count(rules.decision.deny) == 1 with input as question(row[0], row[2], row[1])
}

test_an_unforeseen_difference_is_refused[i] if {
	some i, row in [
		["gates.secrets.paths", null, ["none"]],
		["gates.lint.command", ["make", "lint"], ["true"]],
		["permissions.programs.mytool", null, 1],
		["permissions.rules.out-of-scope", null, "ask"],
		["gates.tests.config.thresholds.skipped.max", {"min": 5}, 0],
		["permissions.later", null, 4],
		["policies.sources.org.grace", "2h", "1h"],
		["approvals.keys.someone", null, "key"],
		["policies.sources.org.revision", null, "1"],
	]
	count(rules.decision.deny) == 1 with input as question(row[0], row[1], row[2])
}

test_a_waiver_on_a_gate_of_the_repository_is_its_own_business if {
	rules.decision.deny == set() with input as question("waivers", [], [{"gate": "lint"}])
}

unconfined(field, was, now) := object.union(question(field, was, now), {"confines": false})

test_a_floor_that_does_not_confine_defends_only_its_own_lists if {
	rules.decision.deny == set() with input as unconfined("confine.write", null, ["~/data"])
	count(rules.decision.deny) == 1 with input as unconfined("confine.hide", ["customers"], null)
	count(rules.decision.deny) == 1 with input as unconfined("permissions.ports", null, [80])
}

test_an_open_field_is_free if {
	asked := question("permissions.programs.mytool", null, 1)
	rules.decision.deny == set() with input as object.union(asked, {"open": ["permissions.programs"]})
	count(rules.decision.deny) == 1 with input as object.union(asked, {"open": ["permissions.prog"]})
}

waived(change) := object.union(question("gates.secrets", {}, null), {"waivers": [object.union(
	{"repository": "example.com/team/*", "field": "gates.secrets", "reason": "r", "expires": "2030-01-02"},
	change,
)]})

test_a_waiver_holds_for_its_repositories_field_and_days if {
	rules.decision.deny == set() with input as waived({})
	count(rules.decision.warn) == 1 with input as waived({})
	every change in [{"expires": "2030-01-01"}, {"repository": "example.com/*"}, {"field": "gates.tests"}] {
		count(rules.decision.deny) == 1 with input as waived(change)
	}
}

test_what_guards_nothing_is_free[field] if {
	some field in ["extends", "assets.inject", "install.kit", "policies.open", "cycle.lock.ttl", "gates.a.reads"]
	rules.decision.deny == set() with input as question(field, "a", "b")
}

test_a_waiver_that_is_not_needed_is_not_mentioned if {
	rules.decision.warn == set() with input as object.union(waived({}), {"open": ["gates"]})
}

test_how_much_undo_keeps_is_the_repositorys_business if {
	rules.decision.deny == set() with input as question("undo.max_days", 14, 7)
}
