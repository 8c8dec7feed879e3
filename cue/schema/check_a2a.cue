package schema

#Checks: a2a: {
	// cards are the agent cards to validate.
	cards!: #Files @files()

	// permissions are the permission cards. Once any is named, every agent card needs
	// one, and may advertise only the skills that it allows.
	permissions?: #Files @files()
}
