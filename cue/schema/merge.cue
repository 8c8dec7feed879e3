package schema

// merge is what agent work must meet in "uah gate check --base". docs/merge-condition.md explains it.
#Profile: merge?: {
	// require_confined fails agent work unless a verified record shows that each of its commands ran confined.
	require_confined?: bool

	// require_review fails agent work on these paths unless a key in approvals.keys has signed the change with "uah review".
	require_review?: #Globs @glob()

	// refuse_unknown holds work with neither a record nor an agent's trailer to both demands too.
	refuse_unknown?: bool

	// record_keys holds the public key, in PEM, of each machine whose records count, by its owner's name.
	record_keys?: [string]: #Text
}
