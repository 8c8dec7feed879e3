//go:build dist

package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"maps"
	"path"
	"slices"

	"github.com/package-url/packageurl-go"
)

type component struct {
	Type    string `json:"type"`
	Name    string `json:"name"`
	Version string `json:"version"`
	PURL    string `json:"purl"`
}

func module(kind, name, version string) component {
	namespace, base := path.Split(name)
	return component{kind, name, version, packageurl.NewPackageURL(packageurl.TypeGolang, namespace, base, version, nil, "").String()}
}

// sbom lists, in CycloneDX, the modules that the programs themselves say they hold. It has no date or serial number, which would differ between builds.
func sbom(version string, programs []member) ([]byte, error) {
	var self component
	libraries := map[string]component{}
	for _, program := range programs {
		info, err := buildinfo.Read(bytes.NewReader(program.data))
		if err != nil {
			return nil, err
		}
		self, libraries["stdlib"] = module("application", info.Main.Path, version), module("library", "stdlib", info.GoVersion)
		for _, dependency := range info.Deps {
			libraries[dependency.Path] = module("library", dependency.Path, dependency.Version)
		}
	}
	var components []component
	for _, name := range slices.Sorted(maps.Keys(libraries)) {
		components = append(components, libraries[name])
	}
	return json.MarshalIndent(map[string]any{
		"bomFormat": "CycloneDX", "specVersion": "1.6", "version": 1,
		"metadata": map[string]any{"component": self}, "components": components,
	}, "", "  ")
}
