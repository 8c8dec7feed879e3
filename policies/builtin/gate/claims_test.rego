package uah.builtin.gate_test

import data.uah.builtin.gate

claim_proof := {"passed": true, "measured": true, "present": true, "age_days": 30}

claim_input(claim, results, bundles) := {"plugin": "claims", "findings": [], "config": {
	"max_age_days": 30,
	"claims": {"c": object.union({"status": "operational", "gates": ["a", "b"], "phrases": ["Fast"]}, claim)},
	"results": {name: object.union(claim_proof, change) | some name, change in results},
	"bundles": {name: object.union(claim_proof, change) | some name, change in bundles},
}}

test_each_status_demands_its_proof[row[0]] if {
	some row in [
		["measured", {}, {"a": {}, "b": {}}, {}, "operational"],
		["reported", {}, {"a": {}, "b": {"measured": false}}, {}, "validated offline"],
		["one red", {}, {"a": {}, "b": {"passed": false}}, {}, "partially integrated"],
		["one not run", {}, {"a": {}}, {}, "partially integrated"],
		["stale", {}, {"a": {"present": false}, "b": {"age_days": 31}}, {}, "target"],
		["nothing named", {"gates": []}, {}, {}, "target"],
		["bundle", {"bundle": {}}, {}, {"c": {}}, "operational"],
		["bundle and red", {"bundle": {}}, {"a": {"passed": false}}, {"c": {}}, "target"],
		["bundle and green", {"bundle": {}}, {"a": {}}, {"c": {}}, "operational"],
		["bundle and old red", {"bundle": {}}, {"a": {"passed": false, "present": false}}, {"c": {}}, "operational"],
		["another gate", {}, {"other": {}}, {}, "target"],
		["old bundle", {"bundle": {}}, {}, {"c": {"age_days": 31}}, "target"],
		["forged bundle", {"bundle": {}}, {}, {"c": {"why": "it is not authentic"}}, "target"],
	]
	asked := claim_input(row[1], row[2], row[3])
	gate.claim_rows.c.supported == row[4] with input as asked
	denied := [reason | some reason in gate.deny with input as asked; reason.rule == "unproven-claim"]
	count(denied) == object.get({"operational": 0}, row[4], 1)
}

missing_test := "its test T is in no current result of its gates"

skipped_test := "its test T failed or was skipped"

test_each_named_test_must_have_passed[row[0]] if {
	some row in [
		["passed", {"a": {"tests": {"T": true}}, "b": {}}, "operational", ""],
		["missing", {"a": {"tests": {"U": true}}, "b": {}}, "target", missing_test],
		["skipped", {"a": {"tests": {"T": false}}, "b": {"tests": {"T": true}}}, "target", skipped_test],
		["elsewhere", {"a": {}, "b": {}, "c": {"tests": {"T": true}}}, "target", missing_test],
	]
	got := gate.claim_rows.c with input as claim_input({"tests": ["T"]}, row[1], {})
	[got.supported, got.why] == [row[2], row[3]]
}

test_a_target_needs_no_proof if {
	gate.claim_rows.c.holds with input as claim_input({"status": "target", "gates": []}, {}, {})
}

test_only_a_proven_claim_unlocks_its_phrases if {
	findings := {"findings": [
		{"rule": "forbidden-phrase", "facts": {"phrase": "fast"}},
		{"rule": "forbidden-phrase", "facts": {"phrase": "safe"}},
		{"rule": "wrong-figure", "facts": {"agrees": true, "phrase": "safe"}},
		{"rule": "wrong-figure", "facts": {"agrees": false}},
	]}
	gate.failing == {1, 3} with input as object.union(claim_input({}, {"a": {}, "b": {}}, {}), findings)
	gate.hidden == {0, 2} with input as object.union(claim_input({}, {"a": {}, "b": {}}, {}), findings)
	gate.failing == {0, 1, 3} with input as object.union(claim_input({}, {"a": {}}, {}), findings)
}

test_a_claim_is_told_what_it_lacks[why] if {
	some why, [claim, results, bundles] in {
		"": [{}, {"a": {}, "b": {}}, {}],
		"it names no gate and no bundle": [{"gates": []}, {}, {}],
		"its bundle did not pass": [{"gates": [], "bundle": {}}, {}, {"c": {"passed": false}}],
		"gate b has not been run": [{}, {"a": {}}, {}],
		"the result of gate b is stale: it is 31 days old": [{}, {"a": {}, "b": {"age_days": 31}}, {}],
		"gate a has not been run": [{}, {"b": {"measured": false}}, {}],
		"gate b read results that uah did not measure": [{}, {"a": {}, "b": {"measured": false}}, {}],
	}
	judged(claim_input(claim, results, bundles)).detail.details.claims.c.why == why
}

test_the_summary_counts_the_claims_that_hold if {
	unproven := object.union(claim_input({}, {}, {}), {"metrics": {"docs": 2}})
	judged(unproven).detail.summary == "0 of 1 claims hold, 2 docs read"
}
