package uah.builtin.plan

# From weak to strong: write, read_only, grant and change, protect. Then secret, read, hide.

write contains group if some group in ["<worktree>", "<caches>"]

write contains "<git>" if not limited

write contains "<temp>" if not limited

write contains "<own temp>" if limited

read_only contains group if some group in ["<home>", "<programs>", "<agents' folders>"]

read_only contains "<git>" if limited

read_only contains sprintf("./%s", [path]) if {
	limited
	some path in input.call.uncovered
}

read_only contains "<tracked files>" if input.reviewing

# What a call was let through to change stays read-only but for the paths that it named.
read_only contains group if {
	not "checkout" in git_work
	some [group, kinds] in guarded
	passed_one_of(kinds)
}

# A path that the profile or a person has named is writable although it is read-only by default.
grant contains path if some path in input.confine.write

grant contains path if some path in needs.write

grant contains "<agents' folders>" if "checkout" in git_work

# These are files and folders that the call may also create, replace or remove.
change contains path if {
	enforced
	some kind in ["write-outside", "edit-secret", "edit-rules", "draft-goal", "frozen-file", "excluded-path"]
	some path in input.call.facts[kind]
	path in input.call.writes
}

change contains path if {
	input.call.approved
	some path in input.call.writes
}

change contains path if {
	some run in local_runs
	run.command in {"git worktree add", "git worktree remove", "git worktree move", "git config"}
	some path in input.call.writes
}

# An unknown program has no shared temp folder, but its line may name a file there.
change contains path if {
	limited
	enforced
	some path in input.call.writes
	regex.match(`^[/~]`, path)
}

change contains granted.target if {
	some granted in input.granted
	granted.access == "write"
}

protect contains group if some group in ["<uah>", "<git hooks>", "<local hook settings>", "<start-up files>"]

protect contains "<git config>" if not "configure" in git_work

protect contains "<hook settings>" if not "checkout" in git_work

protect contains group if {
	not "checkout" in git_work
	some [group, kinds] in guarded
	not passed_one_of(kinds)
}

guarded contains ["<rules>", {"edit-rules", "draft-goal"}]

guarded contains [pattern, {"frozen-file"}] if some pattern in input.goal.frozen

guarded contains [pattern, {"excluded-path"}] if some pattern in input.goal.exclude

passed_one_of(kinds) if {
	enforced
	some kind in kinds
	input.call.facts[kind]
}

hide contains "<uah's state>"

hide contains pattern if some pattern in input.confine.hide

read contains path if some path in input.confine.read

read contains path if some path in needs.read

read contains path if {
	enforced
	some path in input.call.facts["read-secret"]
}

read contains granted.target if {
	some granted in input.granted
	granted.access == "read"
}

# In a trial, an objection is only a warning, and getting through means nothing.
enforced if input.permissions.mode != "observe"

# A program reads its own folder under ~/.config, unless other code on the line could read it too.
own_settings contains run.program if {
	not reads_settings
	some run in local_runs
	not run.path
	every other in local_runs {
		not is_other_code(other, run)
	}
}

reads_settings if {
	some path in input.call.reads
	startswith(path, "~/.config")
}

is_other_code(other, run) if {
	other.program != run.program
	some kind in other.does
	kind in {"build", "install", "unknown-program", "unresolved"}
}
