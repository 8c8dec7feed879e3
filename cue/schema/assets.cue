package schema

#Profile: assets: {
	// libraries are further folders of assets, by name. A path is absolute, starts with ~/, or is from the repository's root.
	libraries: [string]: #Text

	// embeddings ranks by meaning through an OpenAI-compatible endpoint, in place of
	// the built-in word vectors. Its key, if it needs one, is read from UAH_EMBEDDINGS_KEY.
	embeddings?: {
		// url is the API's base, to which /embeddings is added.
		url!: =~"^https?://" | error("a URL starts with http:// or https://")

		// model is the embedding model's name at that endpoint.
		model!: #Text
	}

	// stages turns the steps after lexical ranking on and off.
	stages: {
		// dense ranks by meaning, and fuses that with the lexical ranking.
		dense: bool | *true

		// rerank favours assets that cover every word of the query.
		rerank: bool | *false

		// links adds the assets that the best results link to.
		links: bool | *false
	}

	// min_confidence is the confidence below which an asset stays out of a pack. With none above it, a pack abstains.
	min_confidence: number & >=0 & <=1 | *0.3

	// stale_after_days is how long after its "reviewed" date an asset is reported as stale.
	stale_after_days: int & >0 | *365

	// inject names the mode of a pack for the goal's outcome, which hooks add when a session starts. By default they add none.
	inject?: "fast" | "deep" | "execution" | "security" | "capitalisation"

	// modes say how large each kind of pack is, and which kinds and tags it favours.
	modes: {
		fast: {tokens: *1000 | #Count, assets: *3 | #Count, favour: *[] | [...string]}
		deep: {tokens: *8000 | #Count, assets: *8 | #Count, favour: *[] | [...string]}
		execution: {tokens: *4000 | #Count, assets: *4 | #Count, favour: *["skill", "runbook", "command", "workflow"] | [...string]}
		security: {tokens: *4000 | #Count, assets: *5 | #Count, favour: *["security"] | [...string]}
		capitalisation: {tokens: *4000 | #Count, assets: *6 | #Count, favour: *["memory", "runbook", "skill"] | [...string]}
	}
}

#Count: int & >0
