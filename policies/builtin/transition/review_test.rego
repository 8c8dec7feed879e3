package uah.builtin.transition_test

reviewing(worker, changes) := step("review", "review", object.union(
	{"worker": {"name": worker}, "lock": {"holder": ""}, "request": {"verdict": "approve", "from": "review"}},
	changes,
))

test_another_worker_approves_and_hands_the_lock_back if {
	refused(reviewing("reviewer", {})) == set()
	decided(reviewing("reviewer", {})).detail.to == "document"
	not decided(reviewing("reviewer", {})).detail.holds
}

test_a_producer_cannot_review if refused(reviewing("PRODUCER", {})) == {"reviewer-produced"}

test_a_review_answers if {
	refused(reviewing("reviewer", {"request": {"note": ""}})) == {"review-unanswered"}
	refused(reviewing("reviewer", {"request": {"answers": {"other": "yes"}}})) == {"review-unanswered"}
}

test_changes_lead_to_correction if {
	decided(reviewing("reviewer", {"request": {"verdict": "changes"}})).detail.to == "correction"
}

test_work_that_changed_in_review_is_put_forward_again if {
	changed := {"work": {"content": "other"}}
	refused(reviewing("reviewer", changed)) == {"changed-in-review"}
	decided(step("advance", "review", changed)).detail.to == "review"
}

test_closure_needs_a_review_that_holds[i] if {
	some i, review in [
		false, {"verdict": "changes"}, {"content": "other"},
		{"answers": {"clear": ""}}, {"worker": "Producer"},
	]
	refused({"review": review}) == {"review-stale"}
	decided(step("advance", "document", {"review": review})).detail.to == "review"
}
