package schema

// The register, .uah/claims.cue, says how far each capability has been proven.
#Register: {
	// version is the register's format.
	version: 1

	// max_age_days is how long a proof stays fresh, even for the same code.
	max_age_days: #Count | *30

	claims: [#Name]: {
		// says is the capability, in a sentence.
		says!: #Text

		// status "operational" needs every gate measured and passing, or a bundle; "validated offline"
		// also accepts reported results; "partially integrated" needs one passing gate.
		status!: "operational" | "validated offline" | "partially integrated" | "blocked" | "target"

		// gates are the gates whose results prove it.
		gates: [...#Name]

		// tests names the tests that show it, each as NAME or as GROUP.NAME. Every one must have passed in one of its gates.
		tests?: [...#Text]

		// bundle is signed evidence that proves it, with the public key that must have signed it.
		bundle?: {file!: #Text, key!: #Text}

		// missing says what stands between it and the next status.
		missing?: #Text

		// phrases are forbidden phrases that may be written while this claim is operational.
		phrases: [...#Text]
	}
}
