package uah.builtin.transition_test

test_a_lost_or_skipped_test_stops_closure if {
	refused({"proof": {"tests": {"total": 1}}}) == {"tests-lost"}
	refused({"proof": {"tests": {"skipped": 1}}}) == {"tests-lost"}
}

test_the_goal_can_allow_it if {
	refused({"proof": {"tests": {"total": 1}}, "goal": {"limits": {"removed_tests": 1}}}) == set()
	refused({"proof": {"tests": {"skipped": 1}}, "goal": {"limits": {"skipped_tests": 1}}}) == set()
}

uncounted(removed, skips, skipped) := {
	"baseline": {"verdict": "error", "total": 9},
	"proof": {"tests": {"skipped": skipped}},
	"work": {"test_sources": {"removed": removed, "skipped": skips}},
}

test_with_no_count_the_sources_bear_witness if {
	refused(uncounted(0, 0, 1)) == set()
	refused(uncounted(0, 1, 0)) == set()
	refused(uncounted(1, 0, 0)) == {"tests-lost"}
	refused(uncounted(0, 1, 1)) == {"tests-lost"}
}

test_with_neither_nothing_is_known if refused({"baseline": false}) == {"tests-uncounted"}

test_only_a_green_proof_of_this_tree_counts_tests if {
	every proof in [{"verdict": "fail"}, {"trees": ["older"]}] {
		worse := {"proof": object.union(proof, {"tests": {"total": 1, "skipped": 1}})}
		decided(step("advance", "implement", worse)).warn == set()
		decided(step("advance", "implement", object.union(uncounted(0, 1, 1), worse))).warn == set()
	}
}

test_one_witness_is_heard_on_skipped_tests if {
	refused(object.union(uncounted(0, 0, 1), {"baseline": {"skipped": 0}})) == set()
	refused(object.union(uncounted(0, 1, 1), {"baseline": {"verdict": "pass", "total": 2, "skipped": 1}})) == set()
}
