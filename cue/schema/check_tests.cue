package schema

#Checks: tests: {
	// reports are the files of test results, in any format that is recognised. They are
	// removed before the command runs. Without them, the command's output is read.
	reports?: #Files @files()

	// coverage are the files of coverage results. They are removed before the command runs.
	coverage?: #Files @files()
}
