package schema

#Checks: integrity: {
	// strict also fails a test that was rewritten or could not be run, and does so in any edition.
	strict: bool | *false
}
