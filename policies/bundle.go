package policies

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
)

const (
	bundleVersion = 1
	// ownFolder holds, in a bundle, the copy of uah's rules that lets stock OPA decide alone.
	ownFolder = "uah-builtin/"
)

//go:embed stock/decision.rego
var stockDecision string

// Bundle is an organisation's rules as they travel: a standard OPA bundle.
type Bundle struct {
	Layer    Layer
	Revision string
	// Floor is the organisation's profile as JSON, if it has one.
	Floor json.RawMessage
}

// bundleMetadata is uah's part of the manifest, which the signature covers.
type bundleMetadata struct {
	Version int             `json:"version"`
	Floor   json.RawMessage `json:"floor,omitempty"`
}

// Pack writes the bundle as a .tar.gz, signed unless signer is nil.
func (b Bundle) Pack(signer *BundleSigner) ([]byte, error) {
	if err := b.Layer.Check(); err != nil {
		return nil, err
	}
	all := Layer{Files: map[string]string{ownFolder + "decision.rego": stockDecision}}
	maps.Copy(all.Files, b.Layer.Files)
	for file, text := range Builtin().only("tool").Files {
		if isModule(file) {
			file = ownFolder + strings.TrimPrefix(file, "builtin/")
		}
		all.Files[file] = text
	}
	_, data, err := parse(all, false)
	if err != nil {
		return nil, err
	}
	packed := bundle.Bundle{Data: data, Manifest: bundle.Manifest{Revision: b.Revision}}
	packed.SetRegoVersion(ast.RegoV1)
	metadata, err := json.Marshal(map[string]any{"uah": bundleMetadata{bundleVersion, b.Floor}})
	if err == nil {
		err = json.Unmarshal(metadata, &packed.Manifest.Metadata)
	}
	for _, file := range slices.Sorted(maps.Keys(all.Files)) {
		if isModule(file) {
			packed.Modules = append(packed.Modules, bundle.ModuleFile{URL: "/" + file, Path: "/" + file, Raw: []byte(all.Files[file])})
		}
	}
	if err == nil && signer != nil {
		err = signer.sign(&packed)
	}
	var out bytes.Buffer
	if err == nil {
		err = bundle.NewWriter(&out).DisableFormat(true).Write(packed)
	}
	return out.Bytes(), err
}

// Unpack reads a bundle, from uah or from "opa build", that the public key in PEM has signed.
// The layer takes the given name.
func Unpack(packed []byte, name, publicKey string) (Bundle, error) {
	verification, err := verificationFor(publicKey)
	if err == nil {
		err = checkUnpackedSize(packed)
	}
	if err != nil {
		return Bundle{}, err
	}
	read, err := bundle.NewReader(bytes.NewReader(packed)).WithRegoVersion(ast.RegoV1).WithBundleVerificationConfig(verification).Read()
	if err != nil {
		return Bundle{}, fmt.Errorf("it is not a bundle that the profile's key has signed: %w", err)
	}
	if read.Type() != bundle.SnapshotBundleType || len(read.WasmModules)+len(read.PlanModules) > 0 {
		return Bundle{}, errors.New("it is a delta, WASM or plan bundle, and uah reads only Rego and data")
	}
	var metadata struct{ UAH bundleMetadata }
	encoded, err := json.Marshal(read.Manifest.Metadata)
	if err = errors.Join(err, json.Unmarshal(encoded, &metadata)); err != nil {
		return Bundle{}, fmt.Errorf("read its manifest: %w", err)
	}
	if metadata.UAH.Version > bundleVersion {
		return Bundle{}, fmt.Errorf("it has format version %d, and this uah knows version %d: upgrade uah", metadata.UAH.Version, bundleVersion)
	}
	layer := Layer{Name: name, Dir: name + ":", Files: map[string]string{}}
	for _, module := range read.Modules {
		if file := strings.TrimPrefix(module.Path, "/"); !isTest(file) && !strings.HasPrefix(file, ownFolder) {
			layer.Files[file] = string(module.Raw)
		}
	}
	if delete(read.Data, builtinLayer); len(read.Data) > 0 {
		encoded, err = json.Marshal(read.Data)
		layer.Files["data.json"] = string(encoded)
	}
	return Bundle{layer, read.Manifest.Revision, metadata.UAH.Floor}, err
}

// checkUnpackedSize is needed because OPA limits each file, but not their number.
func checkUnpackedSize(packed []byte) error {
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return fmt.Errorf("it is not a .tar.gz: %w", err)
	}
	if size, _ := io.CopyN(io.Discard, unpacked, 2*maxLayerSize); size == 2*maxLayerSize {
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", 2*maxLayerSize>>20)
	}
	return nil
}

// Check reports what would keep a team's layer from being evaluated.
func (l Layer) Check() error {
	_, err := compileTeam(l, Builtin().subjects())
	return err
}
