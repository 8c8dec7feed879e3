# METADATA
# title: Stopping
# description: |
#   Asked when an agent with a goal and a changed tree tries to end its turn.
#   The engine passes a refusal on once for each tree, so no rule can make it loop.
package uah.builtin.stop

# METADATA
# title: decision
# description: Every objection to stopping now.
# entrypoint: true
decision := {"deny": set(), "ask": set(), "warn": deny} if {
	input.mode == "observe"
} else := {"deny": deny, "ask": set(), "warn": set()}

# METADATA
# title: stale-proof
# description: A result speaks only for the files that it was measured on.
deny contains {
	"rule": "stale-proof",
	"message": sprintf("The files as they are now have not been through these gates: %s.", [some_of(names)]),
	"next": "uah gate check",
} if {
	names := {name | some name, verdict in input.gates; verdict == "stale"}
	count(names) > 0
}

# METADATA
# title: red-gate
# description: Work is not done while a gate fails, or cannot be measured.
deny contains {
	"rule": "red-gate",
	"message": sprintf("These gates did not pass: %s. Fix what they report.", [some_of(names)]),
	"next": "uah gate check",
} if {
	names := {name | some name, verdict in input.gates; not verdict in {"pass", "skipped", "stale"}}
	count(names) > 0
}

# METADATA
# title: out-of-scope
# description: A script can write what its command line hides, so the real diff is held to the goal's scope.
deny contains {
	"rule": "out-of-scope",
	"message": sprintf("These changes are outside the scope of goal %s: %s.", [input.goal, some_of(input.out_of_scope)]),
	"next": undo,
} if {
	count(input.out_of_scope) > 0
}

# METADATA
# title: frozen-file
# description: A change to a frozen file would block closure later.
deny contains {
	"rule": "frozen-file",
	"message": sprintf("These files are frozen by goal %s, and were changed: %s.", [input.goal, some_of(input.frozen)]),
	"next": undo,
} if {
	count(input.frozen) > 0
}

undo := "undo those changes if you made them; otherwise leave them, and tell the goal's owner"

some_of(names) := sprintf("%s and %d more", [concat(", ", first), count(names) - count(first)]) if {
	first := array.slice(sort(names), 0, 8)
	count(first) < count(names)
} else := concat(", ", sort(names))
