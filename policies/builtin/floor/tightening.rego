package uah.builtin.floor

# A difference's floor or profile is null where that side does not set the field.

# What decides nothing, or is read from the floor alone.
tightens(d) if d.path[0] in {"extends", "assets", "install"}

tightens(d) if d.field in {"policies.open", "policies.waivers", "cycle.lock.ttl"}

tightens(d) if d.field in {"undo.max_file_mb", "undo.max_size_mb", "undo.max_days"}

tightens(d) if [d.field, d.profile] in {["telemetry.continuous", true], ["undo.enabled", true]}

tightens(d) if [d.field, d.floor] in {["telemetry.endpoint", null], ["telemetry.team", null], ["pause.max", null]}

tightens(d) if [d.field, d.profile] == ["pause.allowed", false]

# A floor that does not confine has only its own lists to defend.
tightens(d) if {
	input.confines == false
	d.path[0] == "confine"
	d.floor == null
}

# One more gate, source of rules or destination.
tightens(d) if [d.path, d.floor] == [["gates", d.path[1]], null]

tightens(d) if [d.path, d.floor] == [["policies", "sources", d.path[2]], null]

tightens(d) if [d.path, d.floor] == [["notify", d.path[1]], null]

# How a gate runs is each repository's to say, unless the floor has.
tightens(d) if {
	d.floor == null
	some field in [
		"command", "dir", "env", "timeout", "needs", "files", "sha256", "config.thresholds",
		"config.reports", "config.coverage", "config.sboms", "config.allow", "config.deny", "config.strict",
	]
	within(gate_field(d), field)
}

# The loader derives these from the fields above.
tightens(d) if [d.path[0], d.path[2]] in {["gates", "reads"], ["gates", "automatic"]}

tightens(d) if {
	within(gate_field(d), "config.thresholds")
	is_number(d.floor)
	is_number(d.profile)
	lowered := d.profile < d.floor
	is_ceiling := d.path[count(d.path) - 1] == "max"
	lowered == is_ceiling
}

tightens(d) if {
	d.field == "waivers"
	every waiver in members(d.profile) - members(d.floor) {
		not waiver.gate in input.gates
	}
}

# Lists of what is forbidden or demanded may grow, and lists of what is permitted may shrink.
tightens(d) if {
	name(d) in {"gates.config.deny", "gates.config.forbidden", "permissions.hosts.deny", "cycle.states", "confine.hide"}
	members(d.floor) - members(d.profile) == set()
}

tightens(d) if {
	name(d) in {
		"permissions.hosts.upload", "permissions.ports", "gates.config.exclude",
		"confine.write", "confine.read", "confine.sockets", "confine.env",
	}
	members(d.profile) - members(d.floor) == set()
}

tightens(d) if {
	d.field == "policies.packs"
	members(d.floor) - members(d.profile) == set()
}

# An empty allow list permits everything.
tightens(d) if {
	name(d) in {"gates.config.allow", "permissions.hosts.allow"}
	count(members(d.profile)) > 0
	members(d.profile) - members(d.floor) == set()
}

tightens(d) if {
	d.field == "permissions.hosts.allow"
	count(members(d.floor)) == 0
}

tightens(d) if position(name(d), d.profile) > position(name(d), d.floor)

tightens(d) if {
	name(d) in {"permissions.programs", "permissions.tools"}
	d.profile == 4
}

tightens(d) if {
	name(d) in {"permissions.programs", "permissions.tools", "permissions.skip_prompts_to_level"}
	is_number(d.floor)
	lowered := d.profile < d.floor # null, for unset, is below every number
	is_ceiling := d.field == "permissions.skip_prompts_to_level"
	lowered == is_ceiling
}

tightens(d) if {
	d.field == "memory.min_quality"
	d.profile > d.floor
}

tightens(d) if {
	d.field in {"approvals.ttl", "pause.max"}
	amount(d.profile) < amount(d.floor)
}

# A session's limit may be set, or lowered.
tightens(d) if {
	startswith(d.field, "session.limits")
	d.floor == null
}

tightens(d) if {
	startswith(d.field, "session.limits.")
	amount(d.profile) < amount(d.floor)
}

tightens(d) if [d.path[0], d.profile] == ["session", true]

amount(limit) := limit if is_number(limit)

amount(limit) := time.parse_duration_ns(limit) if is_string(limit)

# Each scale runs from loose to strict. An unset rule may already ask or deny, so only "deny" is surely stricter.
scales := {
	"edition": [1, 2],
	"confine.mode": ["off", null, "auto", "basic", "full"],
	"distribution": ["private", "public"],
	"permissions.mode": ["observe", "enforce"],
	"permissions.rules": ["allow", "warn", "ask", null, "deny"],
	"permissions.levels": ["allow", "warn", "ask", null, "deny"],
	"approvals.require": ["any", "signed"],
	"approvals.reuse": ["always", "timed", "never"],
	"approvals.personal_keys": [true, false],
	"gates.config.strict": [false, true],
}

position(field, value) := i if {
	some i, step in scales[field]
	step == value
}

# name is a field without the names that users choose.
name(d) := concat(".", ["gates", field]) if {
	field := gate_field(d)
} else := concat(".", array.slice(d.path, 0, 2)) if {
	d.path[1] in {"programs", "tools", "rules", "levels"}
} else := d.field

gate_field(d) := concat(".", array.slice(d.path, 2, count(d.path))) if d.path[0] == "gates"

members(list) := {member | some member in list}
