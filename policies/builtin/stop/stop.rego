# METADATA
# title: Stopping
# description: |
#   Asked when an agent tries to end its turn with a changed tree, if it has a goal or the
#   profile checks every stop. Only these rules say whether it is sent back, so no other can make it loop.
package uah.builtin.stop

# METADATA
# title: decision
# description: Every objection to stopping now, and whether the agent may be sent back for them.
# entrypoint: true
decision := {"deny": set(), "ask": set(), "warn": deny | warn, "detail": detail} if {
	input.mode == "observe"
} else := {"deny": deny, "ask": set(), "warn": warn, "detail": detail}

detail := {"may_send_back": may_send_back}

default may_send_back := false

# An agent is sent back once for each tree. After that it is let go, and its work is recorded as unverified.
may_send_back if {
	input.attempt.refusable
	input.attempt.tree_refused == false
	input.attempt.refusals < most_refusals
}

# The limit ends a turn in which the agent changes the tree each time, but never proves it.
most_refusals := 5 if has_goal

most_refusals := 1 if not has_goal

has_goal if input.goal != ""

needs_proof if has_goal

needs_proof if input.code > 0

# A goal may be to mend what failed before, so with one nothing is excused.
excused contains name if {
	not has_goal
	some name in input.failed_before
}

# METADATA
# title: stale-proof
# description: A result speaks only for the files that it was measured on.
deny contains {
	"rule": "stale-proof",
	"message": sprintf("The files as they are now have not been through these gates: %s.", [some_of(names)]),
	"next": "uah gate check",
} if {
	needs_proof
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
	needs_proof
	red := {name | some name, verdict in input.gates; not verdict in {"pass", "skipped", "stale"}}
	names := (red - excused) - {name | name := input.hidden_tests.gate}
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

# METADATA
# title: failed-before
# description: A failure that was there before the session began is reported, and is not the agent's to mend.
warn contains {
	"rule": "failed-before",
	"message": sprintf("These gates fail as they did before this session began: %s.", [some_of(excused)]),
} if {
	needs_proof
	count(excused) > 0
}

# METADATA
# title: start-lost
# description: Without the session's start, work that it has committed cannot be told from what was there before.
warn contains {
	"rule": "start-lost",
	"message": "The start of this session is not on record, so what it committed may not have been checked.",
} if {
	input.start_lost
}

undo := "undo those changes if you made them; otherwise leave them, and tell the goal's owner"

some_of(names) := sprintf("%s and %d more", [concat(", ", first), count(names) - count(first)]) if {
	first := array.slice(sort(names), 0, 8)
	count(first) < count(names)
} else := concat(", ", sort(names))
