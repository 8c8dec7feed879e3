package schema

// A profile says how a repository is governed. It is .uah/profile.cue.
#Profile: {
	// version is the profile's format.
	version: 1

	// extends is "minimal", "software", "expert" or the path of a team's profile. Fields
	// are inherited one by one; a list replaces the inherited list.
	extends: #Text | *"software"

	// distribution "public" makes a missing or unknown licence fail.
	distribution: *"private" | "public"
}
