package schema

// install is what "uah init" writes for the agents. A path to read is relative to the profile that names it.
#Profile: install: {
	// kit picks the built-in material. Each kit holds the one before it.
	kit: *"minimal" | "software" | "expert"

	// instructions are added, a line each, to every runtime's instruction file.
	instructions: [...#Text]

	// skills maps a name to a SKILL.md, which is copied to every runtime's skills folder.
	skills: [#Name]: #Text

	// templates maps a path in the repository to what is written there.
	templates: [string]: {
		// from is the file to copy. One that ends in ".tmpl" is a Go template over .Kit, .Runtimes and .Ecosystems.
		from!: #Text

		// as is "file" to keep the whole file equal to its template, "section" to keep a marked
		// section of it so, or "seed" to write it once and leave it to the team.
		as: *"file" | "section" | "seed"
	}
}
