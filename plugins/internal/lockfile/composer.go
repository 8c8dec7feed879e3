package lockfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

type composerEntry struct {
	Name, Version, Type       string
	License                   Licences
	Require, Replace, Provide table
	Development               table `json:"require-dev"`
	Dist                      struct{ Type string }
}

// ReadComposer reads a composer.lock.
func ReadComposer(text []byte) (*Lock, error) {
	var lock struct {
		Packages    []composerEntry `json:"packages"`
		Development []composerEntry `json:"packages-dev"`
	}
	if err := jsontext.Decode(text, &lock); err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for number, line := range numbered(text) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), `"name": "`); ok {
			lines[strings.TrimRight(name, `",`)] = number
		}
	}
	g := newGraph("composer")
	for i, entry := range slices.Concat(lock.Packages, lock.Development) {
		p := Package{
			Name: entry.Name, Version: entry.Version, Line: lines[entry.Name], Licences: entry.License,
			Development: i >= len(lock.Packages), Script: entry.Type == "composer-plugin",
		}
		if entry.Dist.Type == "path" {
			p.Origin = Own
		}
		position := g.add(p, strings.ToLower(p.Name))
		for _, name := range sortedKeys(entry.Require) {
			g.need(position, strings.ToLower(name))
		}
		g.Exempt = append(g.Exempt, sortedKeys(entry.Replace, entry.Provide)...)
	}
	return g.finish(), nil
}

// readComposerStrictly refuses JSON that lists no packages at all, so that it is not read as a project with none.
func readComposerStrictly(text []byte) (*Lock, error) {
	lock, err := ReadComposer(text)
	if err == nil && !strings.Contains(string(text), `"packages"`) {
		return nil, errors.New("1: not a Composer lock file")
	}
	return lock, err
}

func readComposerManifest(m *Manifest, text []byte) error {
	var file composerEntry
	err := decodeManifest(text, &file)
	m.Name, m.Version, m.Overridden = file.Name, file.Version, sortedKeys(file.Replace, file.Provide)
	m.addTables(false, file.Require)
	m.addTables(true, file.Development)
	// PHP and its extensions have no vendor. A name that ends so is an interface, which another package provides.
	m.Requirements = slices.DeleteFunc(m.Requirements, func(r Requirement) bool {
		return !strings.Contains(r.Name, "/") || strings.HasSuffix(r.Name, "-implementation")
	})
	return err
}
