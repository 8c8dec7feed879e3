package uah.builtin.evidence_test

confined(tier, more) := object.union(
	{"confinement": {"tier": tier, "commands": 1, "confined": 0, "unlaunched": 1}},
	more,
)

test_an_auditor_can_demand_each_tier if {
	order := ["none", "runtime", "basic", "full"]
	every i, held in order {
		every j, demanded in order {
			denied(confined(held, {"tier": demanded})) == {"below-tier" | i < j}
		}
	}
}

test_a_profile_or_its_floor_can_demand_a_tier if {
	denied(confined("basic", {"profile": {"confine": {"mode": "full"}}})) == {"below-tier"}
	denied(confined("basic", {"profile": {"confine": {"mode": "basic"}}})) == set()
	denied(confined("none", {"profile": {"confine": {"mode": "auto"}}})) == set()
}

test_no_command_meets_a_profile_but_not_an_auditor if {
	nothing := {"confinement": {"tier": "none", "commands": 0, "confined": 0, "unlaunched": 0}}
	judged(object.union(nothing, {"profile": {"confine": {"mode": "full"}}})) == judged({})
	denied(object.union(nothing, {"tier": "runtime"})) == {"tier-not-shown"}
	denied(object.union(nothing, {"tier": "none"})) == set()
}

test_work_that_no_hook_saw_shows_no_tier if {
	demand := confined("full", {"tier": "full"})
	denied(object.union(demand, seen({}))) == set()
	denied(object.union(demand, seen({"unseen_workers": ["ann"]}))) == {"tier-not-shown"}
	count(judged(object.union(demand, seen({"calls": 0, "unseen_workers": ["ann"]}))).deny) == 1
	denied(object.union(demand, seen({"calls": 0}))) == {"tier-not-shown"}
}

test_unconfined_commands_are_pointed_out_where_they_were_not_meant if {
	warned(confined("none", {"profile": {"edition": 2}})) == {"unconfined"}
	warned(confined("none", {"profile": {"edition": 1, "confine": {"mode": "auto"}}})) == {"unconfined"}
	warned(confined("basic", {"profile": {"edition": 2}})) == set()
	warned(confined("none", {"profile": {"edition": 1}})) == set()
	warned(confined("none", {"profile": {"edition": 2, "confine": {"mode": "off"}}})) == set()
}
