package uah.builtin.gate

# METADATA
# title: invalid-card, insecure-url, skill-not-permitted, no-permission-card
# description: |
#   A card fails on what the specification demands and on what its permission card
#   does not allow. What the specification only advises is a note.
failing contains i if {
	input.plugin == "a2a"
	some i, finding in input.findings
	not finding.rule in {"unknown-field", "discouraged"}
}

# METADATA
# title: skills-unchecked
# description: Without permission cards, a card may advertise any skill.
warn contains {"rule": "skills-unchecked", "message": "skills were not compared: set config.permissions"} if {
	input.plugin == "a2a"
	object.get(input, ["files", "permissions"], 0) == 0
}
