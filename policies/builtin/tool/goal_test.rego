package uah.builtin.tool_test

test_leaving_the_scope_is_denied if {
	rulings(with_fact("out-of-scope", "Makefile")) == {"out-of-scope": "deny"}
	rulings(with_fact("excluded-path", "src/billing/a.py")) == {"excluded-path": "deny"}
	rulings(with_fact("edit", "src/a.py")) == {}
}

test_a_frozen_file_is_denied if {
	rulings(with_fact("frozen-file", "golden/a.txt")) == {"frozen-file": "deny"}
}

test_a_risk_asks if {
	rulings(with_fact("goal-risk", "alembic upgrade (risk schema)")) == {"goal-risk": "ask"}
}

test_allowing_level_1_does_not_lift_the_scope if {
	call := permitted(with_fact("out-of-scope", "Makefile"), {"levels": {"1": "allow"}})
	rulings(call) == {"out-of-scope": "deny"}
}
