package uah.builtin.gate

# METADATA
# title: unproven-claim
# description: Each status demands its kind of proof, fresh enough and for the present code.
deny contains {
	"rule": "unproven-claim",
	"message": sprintf("%s is called %s, but %s", [id, row.status, row.why]),
	"next": sprintf("prove it, or: uah truth demote %s --to %q --reason WHY", [id, row.supported]),
} if {
	some id, row in claim_rows
	not row.holds
}

# METADATA
# title: wrong-citation
# description: A figure or a status in the docs must equal the metric or the claim that it cites.
failing contains i if {
	input.plugin == "claims"
	some i, finding in input.findings
	finding.facts.agrees == false
}

# METADATA
# title: forbidden-phrase
# description: A forbidden phrase may be written only while an operational claim lists it.
failing contains i if {
	input.plugin == "claims"
	some i, finding in input.findings
	not lower(finding.facts.phrase) in claim_phrases
	finding.rule == "forbidden-phrase"
}

hidden contains i if {
	input.plugin == "claims"
	some i, _ in input.findings
	not i in failing
}

details["claims"] := claim_rows if input.plugin == "claims"

headline := sprintf("%d of %d claims hold, %d docs read", [held, count(claim_rows), input.metrics.docs]) if {
	input.plugin == "claims"
	held := count([row | some row in claim_rows; row.holds])
}

claim_phrases contains lower(phrase) if {
	some id, row in claim_rows
	[row.status, row.holds] == ["operational", true]
	some phrase in input.config.claims[id].phrases
}

claim_rank := {"operational": 3, "validated offline": 2, "partially integrated": 1, "blocked": 0, "target": 0}

claim_rows[id] := row if {
	input.plugin == "claims"
	some id, claim in input.config.claims
	supported := claim_supported(id, claim, input.config)
	row := object.union(object.filter(claim, ["says", "status", "gates", "missing"]), {
		"supported": supported,
		"holds": claim_rank[claim.status] <= claim_rank[supported],
		"why": concat("; ", sort(claim_gaps(id, claim, supported) | unshown_tests(claim, input.config))),
	})
}

# A gate that is red now outweighs any bundle.
claim_supported(id, claim, config) := "operational" if {
	proof_holds(config.bundles[id])
	every name in claim.gates {
		not red_now(name)
	}
} else := "target" if {
	count(unshown_tests(claim, config)) > 0
} else := "operational" if {
	count(claim.gates) > 0
	every name in claim.gates {
		proof_holds(config.results[name])
		config.results[name].measured
	}
} else := "validated offline" if {
	count(claim.gates) > 0
	every name in claim.gates {
		proof_holds(config.results[name])
	}
} else := "partially integrated" if {
	some name in claim.gates
	proof_holds(config.results[name])
} else := "target"

# A gate can pass without the test that shows a claim, so each test that the claim names is looked for.
unshown_tests(claim, config) := {gap |
	some test in claim.tests
	gap := unshown_test(test, outcomes_of(test, claim.gates, config.results))
}

outcomes_of(test, names, results) := {results[name].tests[test] | some name in names}

unshown_test(test, outcomes) := sprintf("its test %s failed or was skipped", [test]) if {
	false in outcomes
} else := sprintf("its test %s is in no current result of its gates", [test]) if {
	count(outcomes) == 0
}

red_now(name) if {
	result := input.config.results[name]
	result.present
	not result.passed
}

proof_holds(proof) if not proof_fault(proof)

proof_fault(proof) := sprintf("does not verify (%s)", [why]) if {
	why := proof.why
} else := "is stale: the code has changed since" if {
	not proof.present
} else := sprintf("is stale: it is %d days old", [proof.age_days]) if {
	proof.age_days > input.config.max_age_days
} else := "did not pass" if {
	not proof.passed
}

claim_gaps(id, claim, supported) := {"it names no gate and no bundle"} if {
	count(claim.gates) == 0
	not claim.bundle
} else := {result_gap(name, supported) | some name in claim.gates} | {sprintf("its bundle %s", [fault]) |
	fault := proof_fault(input.config.bundles[id])
}

result_gap(name, supported) := sprintf("gate %s has not been run", [name]) if {
	not input.config.results[name]
} else := sprintf("the result of gate %s %s", [name, fault]) if {
	fault := proof_fault(input.config.results[name])
} else := sprintf("gate %s read results that uah did not measure", [name]) if {
	supported == "validated offline"
	not input.config.results[name].measured
}
