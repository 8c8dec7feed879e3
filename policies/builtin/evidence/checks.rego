package uah.builtin.evidence

# METADATA
# title: other-code
# description: With --commit, the evidence must be for that commit's files, or for the change that it ends in.
deny contains {"rule": "other-code", "message": message} if {
	not input.commit.match in {"exact tree", "same patch"}
	message := sprintf("commit %s has neither this evidence's tree nor its patch", [substring(input.commit.commit, 0, 12)])
}

# METADATA
# title: replay-differs
# description: With --replay, the bundled policies must give every decision that the journal records.
deny contains {"rule": "replay-differs", "message": message} if {
	some d in input.replay.differences
	message := sprintf(
		"event %d records the %s decision %s, but its policies give %s",
		[d.seq, d.subject, d.recorded, d.replayed],
	)
}
