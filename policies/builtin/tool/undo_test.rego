package uah.builtin.tool_test

test_a_failed_snapshot_asks_in_edition_2 if {
	failed := undoable(with_fact("build", "make"), {"snapshot": false, "error": "the disk is full"})
	rulings(failed) == {"no-snapshot": "warn"}
	rulings(object.union(failed, {"edition": 1})) == {"no-snapshot": "warn"}
	rulings(object.union(failed, {"edition": 2})) == {"no-snapshot": "ask"}
	count(decided(object.union(failed, {"edition": 2})).warn) == 0
	rulings(object.union(undoable(with_fact("build", "make"), {"snapshot": false}), {"edition": 2})) == {}
}

test_an_agents_undo_asks if {
	rulings(with_fact("undo", "uah undo")) == {"undo": "ask"}
}
