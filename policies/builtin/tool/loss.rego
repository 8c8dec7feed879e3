package uah.builtin.tool

# METADATA
# title: discard-work
# description: >-
#   Uncommitted changes, stashes and unmerged branches cannot be brought back.
#   A session may discard its own edits.
objections contains objection(
	"discard-work", 3, not_own(subjects),
	concat("", ["This would throw away work that may exist nowhere else: %s.", whose_work]),
	keep_first,
) if {
	subjects := input.effects.facts.discard
}

# METADATA
# title: lose-file
# description: >-
#   Git holds no copy of an untracked, ignored or modified file.
#   A session may remove its own, and overwrite what undo has kept.
objections contains objection(
	"lose-file", 3, lost_files,
	"Git has no copy of what is in %s, so it would be lost for good.",
	"move it to the temp folder instead, as in `mv tests/scratch.py /tmp/`",
)

# METADATA
# title: rewrite-remote
# description: A forced or deleting push can remove other people's commits.
objections contains objection(
	"rewrite-remote", 3, subjects,
	"This would overwrite or delete commits on the remote: %s.",
	"push a work branch with `git push --force-with-lease origin HEAD:work`",
) if {
	subjects := input.effects.facts["rewrite-remote"]
}

# METADATA
# title: wipe-data
# description: A dropped table, volume or bucket is not in git.
objections contains objection(
	"wipe-data", 3, subjects,
	"This would delete stored data: %s.",
	"use a throwaway database in the temp folder, or ask a person",
) if {
	subjects := input.effects.facts["wipe-data"]
}

lost_files contains name if some name in not_own(input.effects.facts["lose-file"])

lost_files contains name if some name in input.undo.lost

not_own(subjects) := [subject | some subject in subjects; not subject in object.get(input, ["undo", "own"], [])]

default whose_work := ""

# It becomes part of a format, in which % must be doubled.
whose_work := sprintf(" Not this session's own: %s.", [replace(some_of(input.undo.foreign), "%", "%%")])

# A plain stash leaves out untracked files.
default keep_first := "keep a copy with `git stash push -u`, or undo a commit with `git revert HEAD`"

# No stash should take ignored files, which include uah's own journal.
keep_first := "name only the files that this session made, or move the others to the temp folder first" if {
	some run in input.effects.runs
	run.command == "git clean"
	some flag in run.flags
	flag in {"-x", "-X"}
} else := "use `git stash pop`, which drops a stash only once it is applied, or leave the stash where it is" if {
	some subject in input.effects.facts.discard
	subject in {"git stash drop", "git stash clear"}
} else := "use `git branch -d`, which deletes only a merged branch, or leave the branch where it is" if {
	"git branch -D" in input.effects.facts.discard
}
