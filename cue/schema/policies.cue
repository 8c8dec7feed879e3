package schema

#Profile: policies: {
	// packs switches on ready sets of rules for tool calls.
	packs: [..."production" | "data" | "supply-chain" | error("a pack is \"production\", \"data\" or \"supply-chain\"")]

	// sources are the organisation's signed policy bundles, by name.
	sources: [#Name]: {
		// url is https://…, oci://REGISTRY/REPOSITORY:TAG, or a file's path from the repository's root.
		url!: #Text

		// key is the public key that must have signed the bundle: PEM, or a file's path from the repository's root.
		key!: #Text

		// revision accepts only this revision. Without it, any newer one is taken.
		revision?: #Text

		// scope accepts only a signature that claims this scope, for a key that signs for several audiences.
		scope?: #Text

		// refresh is how often to look for a newer bundle.
		refresh: #Duration | *"10m"

		// max_age is how long a bundle is trusted after its source was last reached.
		max_age: #Duration | *"24h"

		// grace is how much longer it still serves, with a warning. Past that, everything blocks.
		grace: #Duration | *"144h"
	}

	// open, in a floor, names the fields that each repository may set as it likes, such as "permissions.programs".
	open: [...#Text]

	// waivers, in a signed bundle's profile, let some repositories go below the floor until a date.
	waivers: [...{
		// repository is a glob over the origin's host and path, such as "example.com/team/*".
		repository!: #Text

		// field is the profile's field that may be loosened, such as "gates.licence".
		field!: #Text

		// reason is shown wherever the waiver is used.
		reason!: #Text

		// expires is the last day on which the waiver holds, in UTC.
		expires!: #Date
	}]
}
