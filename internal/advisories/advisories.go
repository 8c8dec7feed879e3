// Package advisories holds OSV records in an index, which the host writes and the dependencies check reads.
// It imports little, because it is part of the built-in WASM module.
package advisories

import (
	"strings"
	"time"
)

// Ecosystems gives OSV's name for each type of package URL that can be matched.
var Ecosystems = map[string]string{
	"cargo": "crates.io", "composer": "Packagist", "gem": "RubyGems", "golang": "Go",
	"maven": "Maven", "npm": "npm", "nuget": "NuGet", "pypi": "PyPI",
}

// Normalise gives the one spelling of all the names that an ecosystem takes for the same package.
func Normalise(ecosystem, name string) string {
	switch ecosystem {
	case "pypi":
		return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
	case "cargo":
		return strings.ReplaceAll(strings.ToLower(name), "_", "-")
	case "composer", "nuget":
		return strings.ToLower(name)
	}
	return name
}

// Key identifies a package, whatever its version.
func Key(ecosystem, name string) string { return ecosystem + " " + Normalise(ecosystem, name) }

// Advisory is what one OSV record says of one package.
type Advisory struct {
	Key     string   `json:"key"`
	ID      string   `json:"id"`
	Aliases []string `json:"aliases,omitempty"`
	Summary string   `json:"summary,omitempty"`
	// Severity is the database's own word, in lower case, or "".
	Severity string `json:"severity,omitempty"`
	// Modified is in seconds since 1970.
	Modified  int64 `json:"modified,omitempty"`
	Withdrawn bool  `json:"withdrawn,omitempty"`
	Malicious bool  `json:"malicious,omitempty"`
	// Versions are affected, and so is all that lies in one of the Ranges.
	Versions []string  `json:"versions,omitempty"`
	Ranges   [][]Event `json:"ranges,omitempty"`
}

// Event is a point in a range of versions. Its Kind is one of the constants below.
type Event struct {
	Kind    string `json:"kind"`
	Version string `json:"version"`
}

// The kinds of event, as OSV names them.
const (
	Introduced   = "introduced"
	Fixed        = "fixed"
	LastAffected = "last_affected"
	Limit        = "limit"
)

// Source describes one zip or folder of records, as evidence keeps it.
type Source struct {
	Path string `json:"path"`
	// SHA256 is that of a zip. For a folder it covers each record's name and content.
	SHA256  string `json:"sha256,omitempty"`
	Records int    `json:"records"`
	// Ecosystems counts the records of each type of package URL.
	Ecosystems map[string]int `json:"ecosystems,omitempty"`
	// Mirror and Fetched are known only of what uah fetched.
	Mirror  string    `json:"mirror,omitempty"`
	Fetched time.Time `json:"fetched,omitzero"`
	// Base is true of records that the change edits or removes, as its base has them.
	Base bool `json:"base,omitempty"`
}
