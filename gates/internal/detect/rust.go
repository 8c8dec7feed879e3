package detect

import (
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

func (r repository) rust() []Gate {
	crates := r.folders("Cargo.toml")
	roots := slices.DeleteFunc(slices.Clone(crates), r.inCargoWorkspace)
	sources := r.owned(roots, func(file string) bool { return strings.HasSuffix(file, ".rs") })
	var gates []Gate
	for _, dir := range roots {
		hasTests := func(file string) bool {
			return containsAny(r.read(dir, file), "#[test", "::test]", "::test(", "#[cfg(test)]", "#[rstest", "/// ```", "//! ```")
		}
		if isUntested(dir) || !slices.ContainsFunc(sources[dir], hasTests) {
			continue
		}
		gate := Gate{Ecosystem: "rust", Dir: dir, Tests: sources[dir], Command: []string{"cargo", "test", "--workspace", "--no-fail-fast"}}
		if !r.ignores(dir, "target") {
			gate.Env = map[string]string{"CARGO_TARGET_DIR": "{scratch}/target"}
		}
		gates = append(gates, gate)
	}
	return gates
}

type cargoManifest struct {
	Workspace *struct{ Exclude []string }
}

func (r repository) cargoManifest(dir string) cargoManifest {
	var manifest cargoManifest
	// Cargo explains a broken manifest better than we could.
	_ = toml.Unmarshal([]byte(r.read(dir, "Cargo.toml")), &manifest)
	return manifest
}

// inCargoWorkspace is true of a crate that "cargo test --workspace" reaches from a folder above it.
func (r repository) inCargoWorkspace(dir string) bool {
	for above := range upwards(dir) {
		if workspace := r.cargoManifest(above).Workspace; workspace != nil {
			return above != dir && !slices.ContainsFunc(workspace.Exclude, func(excluded string) bool {
				return below(path.Join(above, excluded), dir+"/")
			})
		}
	}
	return false
}
