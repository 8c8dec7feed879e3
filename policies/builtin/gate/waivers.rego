package uah.builtin.gate

# Dates in this form sort as text.
live_waivers contains w if {
	some w, waiver in input.waivers
	waiver.expires >= substring(input.now, 0, 10)
}

# METADATA
# title: waiver
# description: A waiver excuses the failing findings that match all that it names, up to and including its last day.
waived contains [i, w] if {
	some w in live_waivers
	some i in objections
	covers(input.waivers[w], input.findings[i])
}

excused[failure] contains w if {
	some w in live_waivers
	input.waivers[w].rule == "threshold"
	some failure in limit_failures
	covers(input.waivers[w], failure)
}

waivers_used := {pair[1] | some pair in waived} | {w | some ws in excused; some w in ws}

# METADATA
# title: waived
# description: A threshold that is waived is still shown.
warn contains {"rule": "waived", "message": sprintf("%s: %s (until %s)", [failure.message, w.reason, w.expires])} if {
	some failure, positions in excused
	w := input.waivers[min(positions)]
}

# METADATA
# title: waiver-expired
# description: An expired waiver excuses nothing, and is named so that the new failure is no mystery.
warn contains {"rule": "waiver-expired", "message": sprintf("a waiver ended on %s: %s", [w.expires, w.reason])} if {
	some i, w in input.waivers
	not i in live_waivers
}

# The host lists in paths the findings' files that match the waiver's glob.
covers(waiver, finding) if {
	covers_path(waiver, finding)
	contains(finding.message, object.get(waiver, "match", ""))
	object.get(waiver, "rule", "") in {"", object.get(finding, "rule", "")}
	covers_fingerprint(waiver, finding)
}

covers_fingerprint(waiver, finding) if {
	object.get(waiver, "fingerprint", "") in {"", object.get(finding, "fingerprint", "")}
}

# An advisory has several ids, and any of them names its findings.
covers_fingerprint(waiver, finding) if waiver.fingerprint in finding.facts.aliases

covers_path(waiver, _) if not waiver.path

covers_path(waiver, finding) if waiver.paths[finding.path]
