# METADATA
# title: Gate verdicts
# description: |
#   Each check's file says what its measurements mean, by adding to these sets:
#   failing (positions of findings, which a waiver can excuse), deny (failures that
#   none can), unmeasured (errors), idle (nothing to measure), warn, advice (next
#   steps) and hidden (findings not worth listing). It may define headline and details.
package uah.builtin.gate

# METADATA
# title: decision
# description: The verdict, with its reasons and what became of each finding.
# entrypoint: true
decision := {
	"deny": denials[verdict],
	"ask": set(),
	"warn": warn,
	"detail": {
		"verdict": verdict,
		"summary": summary,
		"reasons": object.get({"error": errors, "skipped": skips}, verdict, set()),
		"next": {step | verdict == "fail"; some step in advice},
		"details": details,
		"hidden": hidden,
		"failing": unwaived,
		"waived": waived,
		"waivers": waivers_used,
	},
}

denials := {"error": errors, "fail": failures, "skipped": set(), "pass": set()}

verdict := "error" if {
	count(errors) > 0
} else := "fail" if {
	count(failures) > 0
} else := "skipped" if {
	count(skips) > 0
} else := "pass" if {
	errors == set()
	failures == set()
}

summary := concat("", [own_summary, earlier_note])

default own_summary := ""

own_summary := headline if {
	not input.errors
} else := input.details.summary if {
	is_string(input.details.summary)
}

# What the host could not do explains all that follows from it, and a failure
# explains a gap, as a failed build does a missing report.
errors := {error | some error in input.errors} if {
	input.errors
} else := unmeasured if {
	not input.idle
	count(unmeasured) > 0
} else := set() if {
	count(failures) > 0
} else := skips if {
	count(idle) > 0
	not input.auto
} else := set() if {
	count(skips) > 0
} else := gaps

failures := set() if {
	input.idle
} else := (deny | finding_failures) | {failure |
	some failure in limit_failures
	not excused[failure]
}

# METADATA
# title: nothing-to-measure
# description: A gate that was only detected is skipped when it finds nothing to measure.
skips contains {"rule": "nothing-to-measure", "message": why} if some why in idle

idle contains input.idle

details["unjudged"] := input.unlisted

advice contains step if {
	some i in unwaived
	step := input.findings[i].facts.fix
	is_string(step)
}

# METADATA
# title: missing-report
# description: A report that was declared and not written may have held the failures.
gaps contains {"rule": "missing-report", "message": sprintf("no report was written at %s", [file.path])} if {
	some file in input.missing
	not one_of_several_guesses(file)
}

# METADATA
# title: too-many-findings
# description: Findings past the host's limit were not judged, so the gate cannot pass.
gaps contains {"rule": "too-many-findings", "message": sprintf("%d more findings were not judged", [input.unlisted])}

# A detected command comes with every place where its tool may write.
one_of_several_guesses(file) if {
	input.detected
	input.files[file.role] > 0
}
