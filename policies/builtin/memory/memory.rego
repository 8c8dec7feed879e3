# METADATA
# title: Memory
# description: |
#   Asked each time an entry would move up a tier: from raw to validated, from
#   validated to promoted, and from either into a dataset.
package uah.builtin.memory

# METADATA
# title: decision
# description: Every objection to the move.
# entrypoint: true
decision := {"deny": deny, "ask": ask, "warn": set()}

moves := {"raw": {"validated"}, "validated": {"promoted", "dataset"}, "promoted": {"dataset"}, "dataset": {"dataset"}}

# METADATA
# title: wrong-tier
# description: No tier is skipped, so nothing raw reaches a pack or a dataset.
deny contains {
	"rule": "wrong-tier",
	"message": sprintf("%s is %s, and cannot become %s.", [input.entry.id, input.entry.tier, input.to]),
} if {
	not input.to in moves[input.entry.tier]
}

# METADATA
# title: rejected-entry
# description: A rejection stands. What was wrong with the entry is put right in a new one.
deny contains {"rule": "rejected-entry", "message": sprintf("%s was rejected.", [input.entry.id])} if {
	input.entry.status == "rejected"
}

# METADATA
# title: self-validation
# description: A worker proposes, and never certifies its own entry.
deny contains {
	"rule": "self-validation",
	"message": sprintf("%s wrote %s, so someone else must validate it.", [input.worker, input.entry.id]),
	"next": sprintf("ask a person to run: uah memory promote %s", [input.entry.id]),
} if {
	input.to == "validated"
	input.worker != ""
	lower(input.worker) == lower(input.entry.provenance.worker)
}

# METADATA
# title: low-quality
# description: What will guide agents or train models must say enough to be of use.
deny contains {
	"rule": "low-quality",
	"message": sprintf("%s has quality %v, below %v.", [input.entry.id, input.entry.quality, input.min_quality]),
	"next": "add it again with a fuller text, a tag and the entities that it concerns",
} if {
	input.to != "validated"
	input.entry.quality < input.min_quality
}

# METADATA
# title: dataset-export
# description: What leaves as training data cannot be called back, so a person signs for it.
ask contains {"rule": "dataset-export", "message": "A dataset needs a person's signed approval."} if {
	input.to == "dataset"
}
