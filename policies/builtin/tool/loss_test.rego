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
