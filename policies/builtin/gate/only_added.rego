package uah.builtin.gate

# A failed test or a stale claim is never an old matter, wherever it lies.
only_added if {
	input.config.only_added == true
	has_line_findings
}

has_line_findings if input.plugin in {"sarif", "secrets"}

has_line_findings if endswith(input.plugin, ".wasm")

# METADATA
# title: only-added
# description: With config.only_added, a finding on a line that the change did not add is counted and does not fail.
earlier contains i if {
	only_added
	some i in input.earlier
}

objections := failing - earlier

hidden contains i if some i in earlier

details["earlier"] := count(earlier) if only_added

default earlier_note := ""

earlier_note := sprintf("; %d not added by this change", [count(earlier)]) if count(earlier) > 0

# METADATA
# title: no-change
# description: Without a change to measure, no finding can be shown to be old, so all of them count.
warn contains {"rule": "no-change", "message": "only_added needs a change, so every finding counts: add --base"} if {
	only_added
	not input.change
	count(failing) > 0
}
