package uah.builtin.transition_test

test_another_worker_is_refused if refused({"worker": {"name": "successor"}}) == {"lock-held"}

test_case_makes_no_other_worker if refused({"worker": {"name": "Producer"}}) == set()

test_an_expired_lock_is_taken_with_a_warning if {
	changes := {"worker": {"name": "successor"}, "lock": {"expired": true}}
	refused(changes) == set()
	{reason.rule | some reason in decided(changes).warn} == {"takeover"}
}

test_a_displaced_worker_must_resume if {
	lost := {"lock": {"holder": "", "displaced": ["producer"]}}
	refused(lost) == {"lock-lost"}
	refused(step("resume", "plan", lost)) == set()
}

test_a_session_keeps_its_name if {
	refused({"worker": {"bound": "successor"}}) == {"session-name"}
	refused({"worker": {"bound": "producer"}}) == set()
}

test_another_workers_loss_stops_nobody_else if refused({"lock": {"displaced": ["successor"]}}) == set()

test_only_an_expired_lock_of_another_is_taken_over if {
	decided({"lock": {"expired": true}}).warn == set()
	decided({"worker": {"name": "successor"}}).warn == set()
}
