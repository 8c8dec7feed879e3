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
	refused(step("advance", "review", changed)) == set()
	decided(reviewing("reviewer", changed)).detail.first == "uah cycle advance --worker producer"
	holding := object.union(changed, {"lock": {"holder": "reviewer"}})
	decided(reviewing("reviewer", holding)).detail.first == "uah cycle release --worker reviewer"
}

test_closure_needs_a_review_that_holds[i] if {
	some i, review in [
		false, {"verdict": "changes"}, {"content": "other"},
		{"answers": {"clear": ""}}, {"worker": "Producer"},
	]
	refused({"review": review}) == {"review-stale"}
	detail := decided(step("advance", "document", {"review": review})).detail
	[detail.to, {setback.rule | some setback in detail.setbacks}] == ["review", {"review-stale"}]
}

test_answers_need_no_note if {
	refused(reviewing("reviewer", {"request": {"note": "", "answers": {"clear": "yes"}}})) == set()
}

test_changes_may_be_asked_of_any_work_with_any_answers if {
	changes := {"request": {"verdict": "changes", "answers": {"other": "no"}}, "work": {"content": "other"}}
	refused(reviewing("reviewer", changes)) == set()
}

test_a_verdict_counts_only_in_a_review[verdict] if {
	some verdict in ["approve", "changes"]
	decision := decided(step("advance", "plan", {"request": {"verdict": verdict, "answers": {"other": "no"}}}))
	[decision.deny, decision.detail.to, decision.detail.setbacks] == [set(), "implement", set()]
}

test_only_advancing_reviewed_work_leads_back_to_review[i] if {
	some i, [action, state, to] in [
		["advance", "plan", "implement"],
		["abort", "review", "failed"],
		["pause", "document", "paused"],
	]
	decided(step(action, state, {"work": {"content": "other"}})).detail.to == to
}

test_a_path_without_review_needs_none if {
	unreviewed := {"goal": {"acceptance": []}, "review": false}
	refused(unreviewed) == set()
	decided(step("advance", "document", unreviewed)).detail.to == "capitalise"
}
