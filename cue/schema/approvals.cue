package schema

#Profile: approvals: {
	// keys holds the public key of each person who may approve, by name: PEM, or a line of authorized_keys.
	// One person's keys share the part before a slash, as in "ana/laptop" and "ana/token".
	keys: [string]: #Text

	// personal_keys also trusts the keys that the user has enrolled on this machine.
	personal_keys: bool | *true

	// require "signed" stops a yes in the runtime's own prompt from counting.
	require: *"any" | "signed"

	// ttl is how long a single-use approval waits to be used.
	ttl: #Duration | *"1h"

	// reuse is how far an approver may lift the single use: "never", for a time with --for, or with --always too.
	reuse: "never" | "timed" | *"always"
}
