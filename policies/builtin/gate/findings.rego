package uah.builtin.gate

# METADATA
# title: plugin-finding
# description: A team's plugin fails its gate with any finding whose facts.level does not call it a warning or a note.
failing contains i if {
	endswith(input.plugin, ".wasm")
	some i, finding in input.findings
	not object.get(finding, ["facts", "level"], "error") in {"warning", "note"}
}

unwaived := objections - {pair[0] | some pair in waived}

# Grouping by rule in one partial set would take quadratic time.
unwaived_rules := array.slice(sort({input.findings[i].rule | some i in unwaived}), 0, 10)

# One reason for each of the first rules keeps a thousand findings from making a thousand reasons.
finding_failures contains {"rule": rule, "message": message} if {
	some rule in unwaived_rules
	positions := [i | some i in unwaived; input.findings[i].rule == rule]
	first := input.findings[min(positions)]
	message := concat("", [place(first), first.message, more(count(positions) - 1)])
}

place(finding) := sprintf("%s:%d: ", [finding.path, line]) if {
	line := finding.line
} else := sprintf("%s: ", [path]) if {
	path := finding.path
} else := ""

more(0) := ""

more(n) := sprintf(" (and %d more)", [n]) if n > 0

# A plugin may list all that it saw, for a team's rules to judge.
hidden contains i if {
	some i, finding in input.findings
	finding.facts.hidden == true
}
