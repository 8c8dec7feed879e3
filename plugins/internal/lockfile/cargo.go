package lockfile

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

func readCargo(text []byte) (*Lock, error) {
	var lock struct {
		Version int
		Package []struct {
			Name, Version, Source string
			Dependencies          []string
		}
	}
	if err := decodeTOML(text, &lock); err != nil {
		return nil, err
	}
	if lock.Version == 0 && lock.Package == nil {
		return nil, errors.New("1: not a Cargo lock file")
	}
	g, lines := newGraph("cargo"), headerLines(text, "[[package]]", len(lock.Package))
	for i, entry := range lock.Package {
		p := Package{Name: entry.Name, Version: entry.Version, Line: lines[i]}
		switch {
		case p.Name == "" || p.Version == "":
			return nil, fmt.Errorf("%d: a package lacks its name or version", max(p.Line, 1))
		case entry.Source == "":
			p.Origin = Own
		case strings.HasPrefix(entry.Source, "git+"):
			p.Origin = Elsewhere
		}
		// A dependency is written with as much as it takes to tell it from the others.
		exact := p.Name + " " + p.Version
		g.need(g.add(p, p.Name, exact, exact+" ("+entry.Source+")"), entry.Dependencies...)
	}
	return g.finish(), checkMajor("Cargo lock file", strconv.Itoa(lock.Version), 4)
}

type cargoTables struct {
	Dependencies map[string]any
	Build        map[string]any `toml:"build-dependencies"`
	Development  map[string]any `toml:"dev-dependencies"`
}

func readCargoManifest(m *Manifest, text []byte) error {
	var file struct {
		cargoTables
		Package   struct{ Name, Version any }
		Workspace cargoTables
		Target    map[string]cargoTables
		Patch     map[string]map[string]any
	}
	err := decodeTOML(text, &file)
	m.Name, _ = file.Package.Name.(string)
	m.Version, _ = file.Package.Version.(string)
	m.addCargoTables(file.cargoTables)
	// A workspace's table only offers versions to its members.
	offered := len(m.Requirements)
	m.addCargoTables(file.Workspace)
	for i := offered; i < len(m.Requirements); i++ {
		m.Requirements[i].Offered = true
	}
	for _, target := range sortedKeys(file.Target) {
		m.addCargoTables(file.Target[target])
	}
	for _, registry := range sortedKeys(file.Patch) {
		m.Overridden = append(m.Overridden, sortedKeys(file.Patch[registry])...)
	}
	return err
}

func (m *Manifest) addCargoTables(tables cargoTables) {
	m.addTables(false, tables.Dependencies)
	m.addTables(true, tables.Build, tables.Development)
}
