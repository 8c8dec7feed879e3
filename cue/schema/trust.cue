package schema

// A trust file lists the keys that an auditor believes, for "uah evidence verify --trust".
#Trust: {
	// version is the file's format.
	version: 1

	keys: [...{
		// owner is shown as the signer.
		owner!: #Text

		// key is a public key, in PEM or as a line of authorized_keys, or the path of one from this file's folder.
		key!: #Text

		// signs says what the key is believed for. Once any key signs approvals, no unlisted key's approval counts.
		signs: *"evidence" | "approvals"

		// from is the first day, in UTC, on which the key's signatures count.
		from?: #Date

		// until is the last such day.
		until?: #Date
	}]
}
