package policies

import (
	"encoding/json"
	"errors"
)

const (
	bundleVersion = 1
	// ownFolder holds, in a bundle, the copy of uah's rules that lets stock OPA decide alone.
	ownFolder = "uah-builtin/"
	// pluginFolder holds the floor's WASM plugins. OPA checks them against the signature, and then ignores them.
	pluginFolder   = "uah-plugins/"
	signaturesFile = ".signatures.json"

	maxPackedSize   = 16 << 20
	maxUnpackedSize = 32 << 20
)

// Bundle is an organisation's rules as they travel: a standard OPA bundle.
type Bundle struct {
	Layer    Layer
	Revision string
	// Floor is the organisation's profile as JSON, if it has one.
	Floor json.RawMessage
	// Plugins holds the WASM modules that the floor's gates pin, by their SHA-256 in hexadecimal.
	Plugins map[string][]byte
	// Scope is what the signature of a bundle that was read claims, if anything.
	Scope string
}

// bundleMetadata is uah's part of the manifest, which the signature covers.
type bundleMetadata struct {
	Version int             `json:"version"`
	Floor   json.RawMessage `json:"floor,omitempty"`
	// Tables holds each programs.txt by its path, since OPA reads only Rego and data.
	Tables map[string]string `json:"tables,omitempty"`
}

// Check reports what would keep a team's layer from being evaluated.
func (l Layer) Check() error {
	c, err := compileTeam(l, Builtin().subjects())
	if err != nil {
		return err
	}
	var faults []error
	for _, finding := range c.notSets() {
		faults = append(faults, finding)
	}
	return errors.Join(faults...)
}
