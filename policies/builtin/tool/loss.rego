package uah.builtin.tool

# METADATA
# title: discard-work
# description: Uncommitted changes, stashes and unmerged branches cannot be brought back.
objections contains objection(
	"discard-work", 3, subjects,
	"This would throw away work that may exist nowhere else: %s.",
	"keep a copy with `git stash push`, or undo a commit with `git revert HEAD`",
) if {
	subjects := input.effects.facts.discard
}

# METADATA
# title: lose-file
# description: Git holds no copy of an untracked, ignored or modified file.
objections contains objection(
	"lose-file", 3, subjects,
	"Git has no copy of what is in %s, so it would be lost for good.",
	"move it to the temp folder instead, as in `mv tests/scratch.py /tmp/`",
) if {
	subjects := input.effects.facts["lose-file"]
}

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
