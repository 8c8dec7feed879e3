package uah.builtin.transition

same(a, b) if lower(a) == lower(b)

_held_by_another if {
	input.lock.holder != ""
	not same(input.lock.holder, input.worker.name)
}

# METADATA
# title: lock-held
# description: One worker at a time has the cycle, until it lets go or its lock expires.
deny contains {"rule": "lock-held", "message": message, "next": next} if {
	_held_by_another
	not input.lock.expired
	message := sprintf("%s holds the lock until %s.", [input.lock.holder, input.lock.expires])
	next := sprintf("wait, or ask %s to run: %s", [input.lock.holder, command_for("release", input.lock.holder)])
}

# METADATA
# title: lock-lost
# description: A worker whose lock was taken over has missed something, and must read the handoff first.
deny contains {"rule": "lock-lost", "message": message, "next": command("resume")} if {
	not input.action in {"resume", "start"}
	some worker in input.lock.displaced
	same(worker, input.worker.name)
	message := sprintf("The lock of %s expired, and another worker took it over.", [worker])
}

# METADATA
# title: session-name
# description: A session keeps the first name it used, so that a producer cannot become its own reviewer.
deny contains {"rule": "session-name", "message": message, "next": "uah cycle status"} if {
	bound := input.worker.bound
	not same(bound, input.worker.name)
	message := sprintf("This session works as %s, and cannot also be %s.", [bound, input.worker.name])
}

# METADATA
# title: takeover
# description: Taking an expired lock is allowed, and recorded.
warn contains {"rule": "takeover", "message": message} if {
	_held_by_another
	input.lock.expired
	message := sprintf("The lock of %s has expired, so this takes it over.", [input.lock.holder])
}
