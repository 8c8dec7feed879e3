package schema

// A profile says how a repository is governed. It is .uah/profile.cue.
#Profile: {
	// version is the profile's format.
	version: 1

	// edition 2 switches on whatever could refuse work that edition 1 passes, such as confinement.
	edition: *1 | 2 | error("this uah knows editions 1 and 2, written without quotes")

	// extends is "minimal", "software", "expert" or the path of a team's profile. Fields
	// are inherited one by one; a list replaces the inherited list.
	extends: #Text | *"software"

	// distribution "public" makes a missing or unknown licence fail.
	distribution: *"private" | "public"
}
