package uah.builtin.evidence

# METADATA
# title: hooks-not-enforcing
# description: While hooks are paused or observing, a call goes ahead whatever the policies say.
warn contains {"rule": "hooks-not-enforcing", "message": message} if {
	n := input.statement.calls.unenforced
	n > 0
	message := sprintf("tool calls made while hooks were not enforcing: %d", [n])
}

# METADATA
# title: hooks-absent
# description: A cycle that no hook saw has no refusals, because no call was judged.
warn contains {"rule": "hooks-absent", "message": "no hook saw any call of this work"} if unwatched

# METADATA
# title: hooks-partial
# description: That hooks enforced on the calls they saw says nothing of the work that they did not see.
warn contains {"rule": "hooks-partial", "message": message} if {
	input.hooks.calls > 0
	input.hooks.unseen > 0
	message := sprintf(
		"no call that hooks saw wrote %d of the %d changed files, so a script, a person or an unhooked agent did: %s",
		[input.hooks.unseen, input.hooks.changed, some_of(input.hooks.unseen_files)],
	)
}

warn contains {"rule": "hooks-partial", "message": message} if {
	input.hooks.calls > 0
	some worker in input.hooks.unseen_workers
	message := sprintf("no hook saw a call while %s did the work", [worker])
}

# METADATA
# title: stop-unchecked
# description: An agent that ends its turn in spite of an objection leaves only this trace.
warn contains {"rule": "stop-unchecked", "message": message} if {
	n := input.hooks.unchecked_stops
	n > 0
	message := sprintf("turns that ended without passing the check at the stop: %d", [n])
}

unwatched if {
	input.statement.kind == "closure"
	input.hooks.calls == 0
}

some_of(names) := concat(", ", names) if {
	count(names) <= 3
} else := sprintf("%s and more", [concat(", ", array.slice(names, 0, 3))])
