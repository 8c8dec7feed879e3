package policies

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
)

// Unpack reads a bundle, from uah or from "opa build", that the public key in PEM has signed.
// The layer takes the given name.
func Unpack(packed []byte, name, publicKey string) (Bundle, error) {
	key, err := readBundleKey(publicKey)
	if err != nil {
		return Bundle{}, err
	}
	signatures, plugins, err := scanArchive(packed)
	if err != nil {
		return Bundle{}, err
	}
	verification, err := key.verify(signatures)
	if err != nil {
		return Bundle{}, fmt.Errorf("it is not a bundle that the profile's key has signed: %w", err)
	}
	read, err := bundle.NewReader(bytes.NewReader(packed)).WithRegoVersion(ast.RegoV1).WithBundleVerificationConfig(verification).Read()
	if _, unparsed := errors.AsType[ast.Errors](err); unparsed {
		return Bundle{}, fmt.Errorf("its Rego does not parse (for Rego v0, its manifest must say rego_version 0): %w", located(err))
	}
	if err != nil {
		return Bundle{}, fmt.Errorf("its signature holds, but its files are not those that were signed, or do not load: %w", err)
	}
	if read.Type() != bundle.SnapshotBundleType || len(read.WasmModules)+len(read.PlanModules) > 0 {
		return Bundle{}, errors.New("it is a delta, WASM or plan bundle, and uah reads only Rego and data")
	}
	metadata, err := metadataOf(read.Manifest)
	if err != nil {
		return Bundle{}, err
	}
	layer, err := layerOf(read, name)
	return Bundle{Layer: layer, Revision: read.Manifest.Revision, Floor: metadata.Floor, Plugins: plugins, Scope: verification.Scope}, err
}

// scanArchive takes what OPA's reader does not hand over. It also bounds the
// unpacked size, because OPA limits each file but not their number.
func scanArchive(packed []byte) (signatures bundle.SignaturesConfig, plugins map[string][]byte, err error) {
	unpacked, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return signatures, nil, fmt.Errorf("it is not a .tar.gz: %w", err)
	}
	limited := &io.LimitedReader{R: unpacked, N: maxUnpackedSize}
	archive := tar.NewReader(limited)
	plugins = map[string][]byte{}
	for err == nil {
		var header *tar.Header
		if header, err = archive.Next(); err != nil {
			break
		}
		if strings.HasSuffix(header.Name, signaturesFile) {
			if err = json.NewDecoder(archive).Decode(&signatures); err != nil {
				err = fmt.Errorf("%s: %v", signaturesFile, err) //nolint:errorlint // Its end is not the archive's.
			}
		} else if strings.HasPrefix(strings.TrimLeft(header.Name, "./"), pluginFolder) {
			var wasm []byte
			wasm, err = io.ReadAll(io.LimitReader(archive, maxUnpackedSize))
			plugins[fmt.Sprintf("%x", sha256.Sum256(wasm))] = wasm
		}
	}
	if limited.N == 0 {
		return signatures, nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", maxUnpackedSize>>20)
	}
	if !errors.Is(err, io.EOF) {
		return signatures, nil, fmt.Errorf("its archive is damaged: %w", err)
	}
	return signatures, plugins, nil
}

func metadataOf(manifest bundle.Manifest) (bundleMetadata, error) {
	var metadata struct{ UAH bundleMetadata }
	encoded, err := json.Marshal(manifest.Metadata)
	if err = errors.Join(err, json.Unmarshal(encoded, &metadata)); err != nil {
		return bundleMetadata{}, fmt.Errorf("read its manifest: %w", err)
	}
	if metadata.UAH.Version > bundleVersion {
		return bundleMetadata{}, fmt.Errorf("it has format version %d, and this uah knows version %d: upgrade uah", metadata.UAH.Version, bundleVersion)
	}
	return metadata.UAH, nil
}

// layerOf keeps the organisation's own rules and data, and leaves out tests and the copy of uah's.
func layerOf(read bundle.Bundle, name string) (Layer, error) {
	isOwn := func(module bundle.ModuleFile) bool {
		return strings.HasPrefix(strings.TrimPrefix(module.Path, "/"), ownFolder)
	}
	layer := Layer{Name: name, Dir: name + ":", Files: map[string]string{}, RegoVersions: map[string]int{}}
	for _, module := range read.Modules {
		file := strings.TrimPrefix(module.Path, "/")
		if isTest(file) || isOwn(module) {
			continue
		}
		layer.Files[file] = string(module.Raw)
		version, err := read.RegoVersionForFile(module.RelativePath, ast.RegoV1)
		if err != nil {
			return Layer{}, err
		}
		if version != ast.RegoV1 {
			layer.RegoVersions[file] = version.Int()
		}
	}
	metadata, err := metadataOf(read.Manifest)
	if err != nil {
		return Layer{}, err
	}
	for file, text := range metadata.Tables {
		if isTable(file) {
			layer.Files[file] = text
		}
	}
	if slices.ContainsFunc(read.Modules, isOwn) {
		delete(read.Data, builtinLayer)
	}
	if len(read.Data) == 0 {
		return layer, nil
	}
	encoded, err := json.Marshal(read.Data)
	layer.Files["data.json"] = string(encoded)
	return layer, err
}
