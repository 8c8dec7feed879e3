package uah.builtin.tool_test

test_losing_work_asks if {
	rulings(with_fact("discard", "git clean")) == {"discard-work": "ask"}
	rulings(with_fact("lose-file", "notes.txt")) == {"lose-file": "ask"}
	rulings(with_fact("rewrite-remote", "git push --force")) == {"rewrite-remote": "ask"}
	rulings(with_fact("commit", "git stash")) == {}
}

test_losing_data_asks if {
	rulings(with_fact("wipe-data", "dropdb")) == {"wipe-data": "ask"}
	rulings(with_fact("migrate", "alembic upgrade")) == {}
}

undoable(change, facts) := object.union(change, {"undo": object.union({"snapshot": true}, facts)})

test_a_session_may_throw_away_its_own_work if {
	rulings(undoable(with_fact("discard", "git restore"), {"own": ["git restore"]})) == {}
	rulings(undoable(with_fact("lose-file", "made.txt"), {"own": ["made.txt"]})) == {}
	rulings(undoable(with_fact("lose-file", "notes.txt"), {"own": ["made.txt"]})) == {"lose-file": "ask"}
}

test_a_discard_names_the_work_of_others if {
	some reason in decided(undoable(with_fact("discard", "git restore"), {"foreign": ["100%.txt"]})).ask
	endswith(reason.message, "nowhere else: git restore. Not this session's own: 100%.txt.")
	some plain in decided(with_fact("discard", "git restore")).ask
	endswith(plain.message, "nowhere else: git restore.")
}

cleaning(command, flag) := {"effects": {
	"facts": {"discard": [command]},
	"runs": [{"program": "git", "command": command, "args": [], "flags": [flag]}],
}}

test_the_advice_keeps_what_would_go if {
	some untracked in decided(cleaning("git clean", "-d")).ask
	contains(untracked.next, "git stash push -u")
	some other in decided(cleaning("git rebase", "-x")).ask
	contains(other.next, "git stash push -u")
	some ignored in decided(cleaning("git clean", "-x")).ask
	not contains(ignored.next, "stash")
}

test_the_advice_fits_a_stash_or_a_branch if {
	fitting := {"git stash drop": "stash pop", "git stash clear": "stash pop", "git branch -D": "branch -d"}
	every subject, advice in fitting {
		some reason in decided(with_fact("discard", subject)).ask
		contains(reason.next, advice)
	}
}

test_overwriting_asks_only_where_undo_has_no_copy if {
	rulings(undoable(with_fact("edit", "notes.txt"), {})) == {}
	rulings(undoable(with_fact("edit", "data.db"), {"lost": ["data.db"]})) == {"lose-file": "ask"}
}
