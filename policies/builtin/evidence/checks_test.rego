package uah.builtin.evidence_test

test_a_commit_must_hold_the_tree_or_the_patch if {
	denied({"commit": {"commit": "abc", "match": "exact tree"}}) == set()
	denied({"commit": {"commit": "abc", "match": "same patch"}}) == set()
	denied({"commit": {"commit": "abc", "match": "different"}}) == {"other-code"}
}

test_a_replay_must_find_no_difference if {
	denied({"replay": {"differences": []}}) == set()
	difference := {"seq": 7, "subject": "tool", "recorded": "allow", "replayed": "deny"}
	denied({"replay": {"differences": [difference]}}) == {"replay-differs"}
}
