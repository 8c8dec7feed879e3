package schema

#Checks: tests: {
	// reports are the files of test results, in any format that is recognised. They are
	// removed before the command runs. Without them, the command's output is read.
	reports?: #Files @files()

	// coverage are the files of coverage results. They are removed before the command runs.
	coverage?: #Files @files()

	// exclude names files and folders that are passed over when test commands are detected.
	exclude?: #Globs @glob()

	thresholds?: {
		[=~"^(failed|skipped|flaky)$"]: #Ceiling
		diff_files_unlisted?:           #Ceiling

		// coverage is a percentage.
		coverage?: 0 | >=1 & <=100 | {...} | error("coverage is a percentage from 1 to 100, such as 80")

		// diff_coverage is the same, of the lines that the change adds.
		diff_coverage?: 0 | >=1 & <=100 | {...} | error("diff_coverage is a percentage from 1 to 100, such as 80")
		...
	}
}

// #Files is one glob or a list of them, relative to the gate's dir.
#Files: #Text | #Globs

// #Ceiling is the threshold of a metric for which less is better. A bare number would be a minimum.
#Ceiling: {...} | error("less is better for this metric, and a bare number is a minimum: write {max: N}")
