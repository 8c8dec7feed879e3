// Package manifests is what the host tells the licence check about files that give no licences.
package manifests

// Role is that of the check's file which holds a JSON list of [File].
const Role = "manifests"

// File is a file that asks for dependencies and does not give their licences.
type File struct {
	Path string
	// Ecosystem is the type of its packages' URLs, such as "npm" or "pypi".
	Ecosystem string
	// Name and Version are those of the repository's own package that the file describes.
	Name, Version string
	// Needs and Development are the dependencies that it names.
	Needs, Development []string
	// Unnamed is true if it has dependencies, or may have, that are in neither list.
	Unnamed bool
	// Lock is true of a lock file, for which only an SBOM that the profile names can stand in.
	Lock bool
}
