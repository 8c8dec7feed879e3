package schema

#Checks: sarif: {
	// reports are SARIF 2.1.0 files. They are removed before the command runs.
	// Without them, the command's output is read.
	reports?: #Files @files()

	// baseline names earlier reports. The results that they hold are counted and do not fail.
	baseline?: #Files @files()

	// fail_on is the lowest severity at which one new result fails the gate.
	// With "never", only thresholds do.
	fail_on: *"medium" | "critical" | "high" | "low" | "never"

	// suppressions: "ignore" lets a result fail although the scanner was told to suppress it.
	suppressions: *"honour" | "ignore"

	// only_added fails the gate only for results on lines that the change adds.
	only_added?: bool

	// exit_codes are those by which the command says "found something". Any other but 0 fails the gate.
	exit_codes: *[1] | [...int & >=1]

	thresholds?: {
		[string]: #Ceiling
	}
}
