package uah.builtin.tool

# METADATA
# title: no-snapshot
# description: A call whose snapshot failed cannot be undone. That asks in edition 2, and only warns before.
# scope: rule
objections contains object.union(no_snapshot, {"level": 3}) if {
	input.edition >= 2
}

# METADATA
# title: undo
# description: An undo rewrites files that a person may have seen or built on, so it is theirs to allow.
objections contains objection(
	"undo", 3, subjects,
	"This would take back a session's changes: %s.",
	"say what should be undone and why; `uah undo --list` shows the points",
) if {
	subjects := input.effects.facts.undo
}

warn contains no_snapshot if object.get(input, "edition", 1) < 2

no_snapshot := {
	"rule": "no-snapshot",
	"message": sprintf("This call could not be undone, because no snapshot could be taken: %s.", [input.undo.error]),
	"next": "ask a person to mend that, or to turn undo off in .uah/profile.cue: undo: enabled: false",
}
