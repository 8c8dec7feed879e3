package uah.builtin.transition_test

reviewing(worker, changes) := step("review", "review", object.union(
	{"worker": {"name": worker}, "lock": {"holder": ""}, "request": {"verdict": "approve", "from": "review"}},
	changes,
))

test_another_worker_approves_and_hands_the_lock_back if {
	refused(reviewing("ben", {})) == set()
	decided(reviewing("ben", {})).detail.to == "document"
	not decided(reviewing("ben", {})).detail.holds
}

test_a_producer_cannot_review if refused(reviewing("ANA", {})) == {"reviewer-produced"}

test_a_review_answers if {
	refused(reviewing("ben", {"request": {"note": ""}})) == {"review-unanswered"}
	refused(reviewing("ben", {"request": {"answers": {"other": "yes"}}})) == {"review-unanswered"}
}

test_changes_lead_to_correction if {
	decided(reviewing("ben", {"request": {"verdict": "changes"}})).detail.to == "correction"
}

test_work_that_changed_in_review_is_put_forward_again if {
	changed := {"work": {"content": "other"}}
	refused(reviewing("ben", changed)) == {"changed-in-review"}
	decided(step("advance", "review", changed)).detail.to == "review"
}

test_closure_needs_a_review_that_holds[i] if {
	some i, review in [false, {"verdict": "changes"}, {"content": "other"}, {"answers": {"clear": ""}}, {"worker": "Ana"}]
	refused({"review": review}) == {"review-stale"}
	decided(step("advance", "document", {"review": review})).detail.to == "review"
}
