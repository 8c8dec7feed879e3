package lockfile

import (
	"encoding/json"
	"path"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

// Manifest is a file in which people ask for dependencies.
type Manifest struct {
	Ecosystem string
	// Name and Version are those of the project's own package.
	Name, Version string
	Requirements  []Requirement
	// Overridden names may be locked at any version.
	Overridden []string
	// Workspaces are patterns for the folders that share its lock file.
	Workspaces []string
	// Peers are asked of whoever installs the package.
	Peers []string
	// Dynamic is true if a build computes its dependencies.
	Dynamic bool
}

// Requirement is one dependency of a manifest.
type Requirement struct {
	// Name is the one that it is published under, except that npm's aliases keep theirs in Constraint.
	Name, Constraint string
	Origin           Origin
	Development      bool
	// Conditional requirements hold only on some machines, and Offered ones only if a member of the workspace takes them up.
	Conditional, Offered bool
}

var manifestFormats = map[string]struct {
	ecosystem string
	read      func(m *Manifest, text []byte) error
}{
	"package.json":   {"npm", readPackageJSON},
	"composer.json":  {"composer", readComposerManifest},
	"Cargo.toml":     {"cargo", readCargoManifest},
	"pyproject.toml": {"pypi", readPyproject},
	"Pipfile":        {"pypi", readPipfile},
	"Gemfile":        {"gem", readGemfile},
	"gems.rb":        {"gem", readGemfile},
}

// IsManifest reports whether [ReadManifest] reads a file.
func IsManifest(file string) bool { return manifestFormats[path.Base(file)].read != nil }

// ReadManifest parses a file that [IsManifest] accepts. With an error it still returns what it had read.
func ReadManifest(file string, text []byte) (*Manifest, error) {
	format := manifestFormats[path.Base(file)]
	m := &Manifest{Ecosystem: format.ecosystem}
	if err := refuseStandIn(text); err != nil {
		return m, err
	}
	return m, format.read(m, text)
}

func readPackageJSON(m *Manifest, text []byte) error {
	var file struct {
		npmNeeds
		Name, Version          string
		Overrides, Resolutions table
		Workspaces             any
	}
	err := decodeManifest(text, &file)
	m.Name, m.Version, m.Peers = file.Name, file.Version, sortedKeys(file.PeerDependencies)
	m.addTables(false, file.Dependencies, file.OptionalDependencies)
	for i, r := range m.Requirements {
		m.Requirements[i].Conditional = file.OptionalDependencies[r.Name] != nil
	}
	m.addTables(true, file.DevDependencies)
	for _, selector := range sortedKeys(file.Overrides, file.Resolutions) {
		m.Overridden = append(m.Overridden, overridden(selector))
	}
	if yarn, ok := file.Workspaces.(map[string]any); ok {
		file.Workspaces = yarn["packages"]
	}
	patterns, _ := file.Workspaces.([]any)
	for _, pattern := range patterns {
		if text, ok := pattern.(string); ok {
			m.Workspaces = append(m.Workspaces, path.Clean(text))
		}
	}
	return err
}

// decodeManifest lets a key be given twice, as package managers do. A file that they would refuse is read again, for the place.
func decodeManifest(text []byte, v any) error {
	if json.Unmarshal(text, v) == nil {
		return nil
	}
	return jsontext.Decode(text, v)
}

// addTables adds dependencies by name, each with a constraint or a table that holds one.
func (m *Manifest) addTables(development bool, tables ...map[string]any) {
	for _, t := range tables {
		for _, name := range sortedKeys(t) {
			r := Requirement{Name: name, Development: development}
			switch value := t[name].(type) {
			case string:
				r.Constraint = strings.TrimSpace(value)
				if m.Ecosystem == "npm" {
					r.Origin = npmOrigin(r.Constraint)
				}
			case map[string]any:
				r.Constraint, _ = value["version"].(string)
				r.Origin, r.Conditional = originOf(value), value["markers"] != nil || value["python"] != nil
				if published, renamed := value["package"].(string); renamed {
					r.Name = published
				}
			}
			m.Requirements = append(m.Requirements, r)
		}
	}
}

// originOf reads a dependency's table in Cargo.toml, pyproject.toml or Pipenv's files.
// One that a member inherits is listed, and judged, in the workspace's own manifest.
func originOf(source map[string]any) Origin {
	switch {
	case source["path"] != nil || source["workspace"] == true:
		return Own
	case source["git"] != nil || source["url"] != nil || source["file"] != nil:
		return Elsewhere
	}
	return Registry
}
