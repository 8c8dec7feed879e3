//go:build dist

package main

import (
	"bytes"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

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

// checkModules are those inside the WASM module of the built-in checks, which a program's own record leaves out.
func checkModules() (map[string]component, error) {
	const format = "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}{{end}}{{end}}"
	out, err := goCommand("wasip1", "wasm", "list", "-deps", "-f", format, "./plugins/internal/module").Output()
	modules := map[string]component{}
	for line := range strings.Lines(string(out)) {
		if name, version, found := strings.Cut(strings.TrimSpace(line), " "); found {
			modules[name] = module("library", name, version)
		}
	}
	return modules, err
}

// sbom lists, in CycloneDX, the modules that the programs hold. It has no date or serial number, which would differ between builds.
func sbom(version string, programs []member) ([]byte, error) {
	var self component
	libraries, err := checkModules()
	if err != nil {
		return nil, fmt.Errorf("list the modules of the checks: %w", err)
	}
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
