package advisories

// The roles of the dependencies check's files.
const (
	// RoleList is a lock file or a manifest, or an SBOM that was found unasked.
	RoleList = "lists"
	// RoleSBOM is an SBOM that the profile names.
	RoleSBOM = "sboms"
	// RoleBase is one of those as the base has it, if the change touches it. An empty one was not there.
	RoleBase = "base"
	// RoleModule is the go.mod of a Go dependency. Its path is NAME@VERSION.
	RoleModule = "modules"
	// RoleIndex is an index of advisories.
	RoleIndex = "indexes"
	// RoleSetting is the JSON of a [Setting].
	RoleSetting = "setting"
)

// Setting is what the host knows, and no file of the repository shows.
type Setting struct {
	// HasBase is true if there is a change to measure.
	HasBase bool
	// Sources describes each file that has [RoleIndex], in the same order.
	Sources []Source
	// Failure says why the advisories could not be read.
	Failure string
}

// Install is one argument of a command such as "npm install".
type Install struct {
	// Ecosystem is the type of its package URL, such as "npm" or "pypi".
	Ecosystem string
	// Argument is as it was typed, such as "left-pad@1.3.0".
	Argument string
}
