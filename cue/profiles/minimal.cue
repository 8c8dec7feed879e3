// minimal is for small fixes: implement, verify, close.
gates: {
	tests: {}
	secrets: {}
	licence: {}
}

cycle: states: ["implement", "verify", "capitalise"]
