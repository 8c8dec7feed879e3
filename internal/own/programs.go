package own

// ProgramDraft is a first version of a program's entry in a team's table. Its facts are guessed from the names of the subcommands.
type ProgramDraft struct {
	Program string `json:"program"`
	// Count is how many recorded runs the table did not know.
	Count int    `json:"count"`
	Entry string `json:"entry"`
}
