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

unwaived_by_rule[input.findings[i].rule] contains i if some i in unwaived

# One reason for each rule keeps a thousand findings from making a thousand reasons.
finding_failures contains {"rule": rule, "message": concat("", [place(first), first.message, more(count(all) - 1)])} if {
	some rule, all in unwaived_by_rule
	first := input.findings[min(all)]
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
hidden contains i if input.findings[i].facts.hidden == true
