package uah.builtin.gate

# METADATA
# title: suppression-added
# description: A comment that silences a linter, a type checker or a coverage tool turns it green and mends nothing.
warn contains {"rule": "suppression-added", "message": sprintf("the change silences a check in %s", [places])} if {
	input.plugin == "change-warnings"
	places := places_of("suppression-added")
}

# METADATA
# title: pipeline-changed
# description: A change that edits the CI pipeline can decide how it is checked.
warn contains {"rule": "pipeline-changed", "message": sprintf("the change edits the CI pipeline in %s", [places])} if {
	input.plugin == "change-warnings"
	places := places_of("pipeline-changed")
}

# METADATA
# title: inline-allow-added
# description: An inline allow lets a secret pass on the change's own word.
warn contains {"rule": "inline-allow-added", "message": sprintf("the change allows a secret in %s", [places])} if {
	input.plugin == "secrets"
	places := places_of("new-inline-allow")
}

headline := "for a reviewer to read" if input.plugin == "change-warnings"

# places_of is undefined if the rule has no findings.
places_of(rule) := concat("", [trim_suffix(place(found[0]), ": "), more(count(found) - 1)]) if {
	found := [finding | some finding in input.findings; finding.rule == rule]
}
