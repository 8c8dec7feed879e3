package uah.builtin.memory_test

import data.uah.builtin.memory

objections(entry, to, worker) := rules if {
	usual := {"id": "m", "tier": "raw", "status": "open", "quality": 0.5, "provenance": {"worker": "codex"}}
	asked := {"entry": object.union(usual, entry), "to": to, "worker": worker, "min_quality": 0.5}
	decision := memory.decision with input as asked
	rules := {reason.rule | some reason in (decision.deny | decision.ask)}
}

test_an_entry_rises_one_tier_at_a_time if {
	objections({}, "validated", "") == set()
	objections({"tier": "validated"}, "promoted", "codex") == set()
	objections({}, "promoted", "") == {"wrong-tier"}
	objections({}, "dataset", "") == {"wrong-tier", "dataset-export"}
}

test_no_worker_validates_its_own_entry if {
	objections({}, "validated", "Codex") == {"self-validation"}
	objections({}, "validated", "claude") == set()
}

test_a_rejection_stands if objections({"status": "rejected"}, "validated", "") == {"rejected-entry"}

test_quality_counts_past_validation if {
	objections({"quality": 0.4}, "validated", "") == set()
	objections({"quality": 0.4, "tier": "validated"}, "promoted", "") == {"low-quality"}
}

test_a_person_validates_what_no_worker_wrote if objections({"provenance": {"worker": ""}}, "validated", "") == set()
