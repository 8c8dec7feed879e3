package uah.builtin.evidence

# METADATA
# title: waiver
# description: A pass that rests on a waiver should not look like one that does not.
warn contains {"rule": "waiver", "message": message} if {
	some w in input.statement.waivers
	message := sprintf("gate %s used a waiver: %s (until %s)", [w.gate, w.reason, w.expires])
}

# METADATA
# title: hooks-not-enforcing
# description: While hooks are paused or observing, a call goes ahead whatever the policies say.
warn contains {"rule": "hooks-not-enforcing", "message": message} if {
	n := input.statement.calls.unenforced
	n > 0
	message := sprintf("tool calls made while hooks were not enforcing: %d", [n])
}

# METADATA
# title: history-lost
# description: The chain of a recovered journal holds, but the events that were lost are not in it.
warn contains {"rule": "history-lost", "message": message} if {
	input.statement.cycle.recoveries > 0
	message := "the journal was damaged and recovered, so events may be missing"
}
