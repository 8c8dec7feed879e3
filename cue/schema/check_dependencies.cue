package schema

#Checks: dependencies: {
	// advisories are folders or zips of OSV records, named from the gate's folder, from ~/ or by an
	// absolute path. Without them, what "uah advisories fetch" has brought is read.
	advisories?: [#Text, ...#Text]

	// max_age_days is how long after their fetch advisories bring a warning. The default is 7.
	max_age_days?: int & >=1

	// fail_on lists the rules that fail the gate, and stop a call that installs a package. The
	// others warn. The default is all of them in edition 2, and none before.
	fail_on?: [..."vulnerable" | "malicious" | "lookalike" | "install-script" | "unlocked"]

	// sboms are CycloneDX or SPDX files, read beside the lock files that are found unasked.
	sboms?: #Files @files()

	// exclude names lock files and manifests that are not read.
	exclude?: #Globs @glob()

	// development: false only reports what is wrong with packages that the lock file keeps for builds
	// and tests. A malicious one still fails.
	development?: bool
}
