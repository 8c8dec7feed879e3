package schema

#Checks: licence: {
	// allow lists the only licences that a component may be used under. With it, a
	// component of unknown licence fails. An entry is an SPDX id, "ID WITH EXCEPTION",
	// or a prefix such as "BSD-*".
	allow?: [...#Text]

	// deny lists licences that no component may be used under, whatever allow says.
	deny?: [...#Text]

	// sboms are CycloneDX or SPDX files, read beside the lock files and folders that are found unasked.
	sboms?: #Files @files()

	// overrides gives the SPDX expression of a component, by "NAME" or "NAME@VERSION", in place of what was found.
	overrides?: [string]: #Text

	// development: false exempts components that only builds and tests need.
	development?: bool
}
