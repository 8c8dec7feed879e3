package uah.builtin.gate

# METADATA
# title: forbidden-result
# description: A result that its task forbids fails the gate, whatever the scores are.
failing contains i if {
	input.plugin == "retrieval"
	some i, finding in input.findings
	finding.rule == "forbidden-result"
}

# METADATA
# title: more-failures
# description: Forbidden results that are not listed cannot be matched with a waiver.
deny contains {"rule": "more-failures", "message": sprintf("%d forbidden results are not listed", [unlisted])} if {
	input.plugin == "retrieval"
	unlisted := input.metrics.forbidden - count(input.findings)
	unlisted > 0
}

# METADATA
# title: baseline
# description: The decision against the baseline must be one that the profile accepts.
deny contains {"rule": "baseline", "message": retrieval_verdict, "next": retrieval_advice[retrieval_decision.name]} if {
	not retrieval_decision.name in input.config.accept
}

# METADATA
# title: no-threshold
# description: With no threshold and no baseline, any score passes.
warn contains {"rule": "no-threshold", "message": "any score passes: set config.thresholds or config.baseline"} if {
	input.plugin == "retrieval"
	count(limits) == 0
	not input.config.baseline
}

headline := sprintf("%s; %s", [input.details.summary, retrieval_decision.name])

details["decision"] := retrieval_decision.name

details["decision_reason"] := retrieval_decision.why

# The first that holds is the decision. A change is real when its whole 95% interval lies on one side of zero.
retrieval_decision := {"name": "REVERT", "why": "it is worse than the baseline"} if {
	retrieval_primary.high < 0
} else := {"name": "REVERT", "why": sprintf("it gains nothing certain, and is worse on %s", [retrieval_losses])} if {
	retrieval_losses != ""
	retrieval_primary.low <= 0
} else := {"name": "HUMAN_REVIEW", "why": sprintf("it is better, but worse on %s", [retrieval_losses])} if {
	retrieval_losses != ""
} else := {"name": "HUMAN_REVIEW", "why": sprintf("%d queries are too few to judge by", [retrieval_primary.pairs])} if {
	retrieval_primary.pairs < input.config.min_queries
	retrieval_primary.better + retrieval_primary.worse > 0
} else := {"name": "ITERATE", "why": "it is better, but still fails a threshold or returns a forbidden result"} if {
	retrieval_primary.low > 0
	count(limit_failures) + count(unwaived) > 0
} else := {"name": "KEEP", "why": "it is better than the baseline"} if {
	retrieval_primary.low > 0
	retrieval_primary.delta >= input.config.min_gain
} else := {"name": "ITERATE", "why": "the gain is too small or too uncertain to count on"} if {
	retrieval_primary.delta > 0
} else := {"name": "HOLD", "why": "it cannot be told from the baseline"} if {
	retrieval_primary
}

retrieval_primary := input.details.comparison.metrics[input.details.comparison.primary] if input.plugin == "retrieval"

retrieval_losses := concat(", ", {metric | input.details.comparison.metrics[metric].high < 0}) if retrieval_primary

retrieval_verdict := sprintf("%s: %s (%s changed by %v; 95%% interval %v to %v)", [
	retrieval_decision.name, retrieval_decision.why, input.details.comparison.primary,
	round(retrieval_primary.delta * 10000) / 10000,
	round(retrieval_primary.low * 10000) / 10000,
	round(retrieval_primary.high * 10000) / 10000,
])

retrieval_advice := {
	"REVERT": "undo the change, or improve it and make the run again",
	"HUMAN_REVIEW": "ask a person to compare the runs, and to make this one the baseline if they prefer it",
	"ITERATE": "improve the change, or add queries to the golden set",
	"HOLD": "improve the change, or drop it",
	"KEEP": "add KEEP to config.accept",
}
