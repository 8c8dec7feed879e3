package schema

// The register, .uah/claims.cue, says how far each capability has been proven, and names the sources of assets beyond files.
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

	// sources are MCP servers whose resources are searched and packed as assets. Each is used only after "uah agree".
	sources: [#Name]: {
		// command starts a server that speaks on its standard streams. No shell reads it. Give this or url.
		command?: [#Text, ...string]

		// url is a server's Streamable HTTP endpoint.
		url?: =~"^(https://[^/@]+|http://(localhost|127\\.0\\.0\\.1|\\[::1\\])(:[0-9]+)?)(/.*)?$" |
			error("a URL starts with https://, or with http:// for this machine, and holds no password")

		// token names the variable that holds a bearer token for url.
		token?: =~"^env://UAH_SOURCE_[A-Z0-9_]+$" | error("this is a secret, so say where it is kept: \"env://UAH_SOURCE_NAME\"")

		// include keeps only the resources whose URI starts with one of these. By default all are kept.
		include: [...#Text]

		// max_age is how long what was fetched is used. After that the source is left out until it is fetched again.
		max_age: #Duration | *"24h"

		// timeout bounds one fetch of the whole source.
		timeout: #Duration | *"30s"
	}
}
