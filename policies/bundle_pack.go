package policies

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"
	"github.com/open-policy-agent/opa/v1/storage"

	"github.com/universal-agent-harness/uah/internal/own"
)

//go:embed stock/decision.rego
var stockDecision string

// Pack writes the bundle as a .tar.gz, signed unless signer is nil.
func (b Bundle) Pack(signer *BundleSigner) ([]byte, error) {
	if err := errors.Join(b.Layer.Check(), checkReservedNames(b.Layer)); err != nil {
		return nil, err
	}
	members, err := b.members()
	if err != nil {
		return nil, err
	}
	if signer != nil {
		if members[signaturesFile], err = signer.sign(members); err != nil {
			return nil, err
		}
	}
	packed, err := writeArchive(members)
	if err != nil {
		return nil, err
	}
	// A bundle that no repository could pull is better refused here.
	if len(packed) > maxPackedSize {
		return nil, fmt.Errorf("the bundle is larger than the limit of %d MiB", maxPackedSize>>20)
	}
	if signer != nil {
		if _, err := Unpack(packed, b.Layer.Name, signer.PublicKey); err != nil {
			return nil, fmt.Errorf("the bundle does not read back: %w", err)
		}
	}
	return packed, nil
}

// checkReservedNames refuses what a reader would drop as part of uah's own rules.
func checkReservedNames(layer Layer) error {
	for _, file := range slices.Sorted(maps.Keys(layer.Files)) {
		if strings.HasPrefix(file, ownFolder) {
			return fmt.Errorf("%s: a bundle keeps uah's own rules in %s, so rename the folder", path.Join(layer.Dir, file), ownFolder)
		}
	}
	_, data, _ := parse(layer, false) // Check reports its faults
	if _, taken := data[builtinLayer]; taken {
		return fmt.Errorf("%s: a bundle keeps uah's own tables in data.%s, so give yours another name", layer.Dir, builtinLayer)
	}
	return nil
}

// members returns the content of each file of the bundle, by its name.
func (b Bundle) members() (map[string][]byte, error) {
	all := withOwnRules(b.Layer)
	modules, data, err := parse(all, false)
	if err != nil {
		return nil, err
	}
	claimed, err := roots(all, modules)
	if err != nil {
		return nil, err
	}
	tables := map[string]string{}
	for _, file := range b.Layer.Tables(own.Key{}) {
		tables[file] = b.Layer.Files[file]
	}
	manifest := bundle.Manifest{
		Revision: b.Revision,
		Roots:    &claimed,
		Metadata: map[string]any{"uah": bundleMetadata{bundleVersion, b.Floor, tables}},
	}
	manifest.SetRegoVersion(ast.RegoV1)
	members := map[string][]byte{}
	for file, text := range all.Files {
		if !isModule(file) {
			continue
		}
		// OPA passes over a file that ends in .REGO.
		name := strings.TrimSuffix(file, path.Ext(file)) + bundle.RegoExt
		if _, taken := members[name]; taken {
			return nil, fmt.Errorf("two files would both be %s in the bundle: rename one", name)
		}
		members[name] = []byte(text)
		if version, named := all.RegoVersions[file]; named {
			if manifest.FileRegoVersions == nil {
				manifest.FileRegoVersions = map[string]int{}
			}
			manifest.FileRegoVersions["/"+name] = version
		}
	}
	for digest, wasm := range b.Plugins {
		members[pluginFolder+digest+".wasm"] = wasm
	}
	if members["data.json"], err = json.Marshal(data); err != nil {
		return nil, err
	}
	members[bundle.ManifestExt], err = json.Marshal(manifest)
	return members, err
}

// withOwnRules adds what stock OPA needs to decide a tool call.
func withOwnRules(team Layer) Layer {
	all := Layer{Files: map[string]string{ownFolder + "decision.rego": stockDecision}, RegoVersions: team.RegoVersions}
	maps.Copy(all.Files, team.Files)
	for file, text := range Builtin().only("tool").Files {
		if isModule(file) {
			file = ownFolder + strings.TrimPrefix(file, "builtin/")
		}
		all.Files[file] = text
	}
	return all
}

// roots lists the parts of data that a bundle fills, and no more, so that OPA can load it beside another.
func roots(layer Layer, modules map[string]*ast.Module) ([]string, error) {
	places := []string{"uah", builtinLayer}
	for _, module := range modules {
		place, err := storage.NewPathForRef(module.Package.Path)
		if err != nil {
			return nil, err
		}
		places = append(places, strings.Trim(place.String(), "/"))
	}
	for file, text := range layer.Files {
		if !isData(file) {
			continue
		}
		if folder := path.Dir(file); folder != "." {
			places = append(places, folder)
			continue
		}
		fields := map[string]any{}
		if err := addData(fields, ".", text); err != nil {
			return nil, err
		}
		places = slices.AppendSeq(places, maps.Keys(fields))
	}
	// Sorting puts a root before those inside it, which OPA would refuse as overlapping.
	slices.Sort(places)
	var claimed []string
	for _, place := range places {
		if !bundle.RootPathsContain(claimed, place) {
			claimed = append(claimed, place)
		}
	}
	return claimed, nil
}

func writeArchive(members map[string][]byte) ([]byte, error) {
	var packed bytes.Buffer
	compressor := gzip.NewWriter(&packed)
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: "/" + name, Mode: 0o600, Size: int64(len(members[name]))}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(members[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressor.Close())
	return packed.Bytes(), err
}
