package uah.builtin.gate

# METADATA
# title: plugin-finding
# description: A team's plugin fails its gate with any finding whose facts.level does not call it a warning or a note.
failing contains i if {
	endswith(input.plugin, ".wasm")
	some i, finding in input.findings
	not object.get(finding, ["facts", "level"], "error") in {"warning", "note"}
}

unwaived := failing - {pair[0] | some pair in waived}

unwaived_by_rule[rule] contains i if {
	some i in unwaived
	rule := input.findings[i].rule
}

# One reason for each rule keeps a thousand findings from making a thousand reasons.
finding_failures contains {"rule": rule, "message": message} if {
	some rule, positions in unwaived_by_rule
	first := input.findings[min(positions)]
	message := concat("", [place(first), first.message, more(count(positions) - 1)])
}

place(finding) := sprintf("%s:%d: ", [finding.path, finding.line]) if {
	finding.line
	finding.path
} else := sprintf("%s: ", [finding.path]) if {
	finding.path
} else := ""

more(0) := ""

more(n) := sprintf(" (and %d more)", [n]) if n > 0

# A plugin may list all that it saw, for a team's rules to judge.
hidden contains i if {
	some i, finding in input.findings
	finding.facts.hidden == true
}
