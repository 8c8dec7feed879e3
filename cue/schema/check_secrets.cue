package schema

#Checks: secrets: {
	// baseline lists, by fingerprint, the secrets that a repository had when it adopted
	// the check. The default is .uah/secrets-baseline.json.
	baseline?: #Text @files()

	// exclude names files that are not scanned. The summary counts them.
	exclude?: #Globs @glob()

	// only_added fails the gate only for secrets on lines that the change adds, or in its commits.
	only_added?: bool

	// strict fails the gate for each archive or submodule, since what is inside is not scanned.
	strict?: bool
}
