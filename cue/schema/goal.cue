package schema

// A goal is one worktree's current task. It is .uah/goal.cue.
#Goal: {
	// version is the goal's format.
	version: 1

	// id names the task in the journal and in evidence.
	id!: #Name

	// outcome says what is true once the work is done.
	outcome!: #Text

	scope: {
		// include names the files that the work may change.
		include: #Globs | *["**"] @glob()

		// exclude takes files out of include.
		exclude: #Globs @glob()
	}

	// acceptance lists what closure demands. It needs at least one criterion.
	acceptance!: [...{
		// id names the criterion in reviews and evidence.
		id!: #Name

		// gate names the gate that measures this criterion.
		gate?: #Name

		// review is a statement that the reviewer must confirm.
		review?: #Text
	}]

	// frozen names files that are hashed when the cycle starts. A change to any of them blocks closure.
	frozen: #Globs @glob()

	// risks name what needs a person's approval during this task.
	risks: [...{
		// id names the risk.
		id!: #Name

		// paths need approval to be written or deleted.
		paths: #Globs @glob()

		// commands need approval to be run. Each is a program and its leading arguments, such as "alembic upgrade".
		commands: [...#Text]
	}]

	// claims.forbidden lists phrases that may not be written without proof.
	claims: forbidden: [...#Text]

	// constraints are shown to the worker and the reviewer.
	constraints: [...#Text]

	// capitalise lists what should be kept for next time.
	capitalise: [...#Text]

	limits: {
		// corrections is how often red gates or a review may send the work back before the cycle fails.
		corrections: int & >=0 | *3

		// removed_tests is how many fewer tests there may be at closure than at the start.
		removed_tests: int & >=0 | *0

		// skipped_tests is how many more tests may be skipped at closure than at the start.
		skipped_tests: int & >=0 | *0
	}
}
