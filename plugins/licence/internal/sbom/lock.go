package sbom

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
	"github.com/universal-agent-harness/uah/plugins/licence/internal/spdx"
)

// manifest is a package as package.json, an npm lock or a Composer lock describes it.
type manifest struct {
	Name, Version     string
	License, Licenses licenceField
	Dev, Link         bool
}

// licenceField is a string, an object with a type, or a list of either, which offers a choice.
type licenceField []string

func (f *licenceField) UnmarshalJSON(data []byte) error {
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	list, ok := value.([]any)
	if !ok {
		list = []any{value}
	}
	for _, item := range list {
		if object, ok := item.(map[string]any); ok {
			item = object["type"]
		}
		if text, ok := item.(string); ok {
			*f = append(*f, text)
		}
	}
	return nil
}

func (m manifest) component(seen declared) Component {
	c := Component{Name: m.Name, Version: m.Version, Development: m.Dev}
	for _, text := range slices.Concat(m.License, m.Licenses) {
		c.Licence = c.Licence.Or(seen.read(text, ""))
	}
	return c
}

// Declared returns the licence and version that a package.json declares, if it can be read.
func Declared(text []byte) (licence spdx.Expression, version string) {
	var m manifest
	if jsontext.Decode(text, &m) != nil {
		return spdx.Expression{}, ""
	}
	return m.component(declared{}).Licence, m.Version
}

// oldEntry is a package in a lock file of version 1, which has no licences.
type oldEntry struct {
	Version      string
	Dev          bool
	Dependencies map[string]oldEntry
}

// ReadNPM lists the packages that a package-lock.json installs. The project's own workspaces are left out.
func ReadNPM(text []byte) ([]Component, error) {
	var lock struct {
		LockfileVersion int
		Packages        map[string]manifest
		Dependencies    map[string]oldEntry
	}
	if err := jsontext.Decode(text, &lock); err != nil {
		return nil, err
	}
	if lock.LockfileVersion == 0 && lock.Packages == nil && lock.Dependencies == nil {
		return nil, errors.New("1: not an npm lock file")
	}
	if lock.Packages == nil {
		lock.Packages = map[string]manifest{}
		addOldEntries(lock.Packages, "", lock.Dependencies)
	}
	var list []Component
	seen, lines := declared{}, folderLines(string(text))
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		m := lock.Packages[folder]
		if at := strings.LastIndex(folder, installed); at >= 0 && !m.Link {
			m.Name = cmp.Or(m.Name, folder[at+len(installed):])
			c := m.component(seen)
			c.Folder, c.Line, c.Ecosystem = folder, lines[folder], "npm"
			list = append(list, c)
		}
	}
	return list, checkMajor("npm lock file", strconv.Itoa(lock.LockfileVersion), 4)
}

const installed = "node_modules/"

func addOldEntries(packages map[string]manifest, parent string, entries map[string]oldEntry) {
	for name, e := range entries {
		packages[parent+installed+name] = manifest{Version: e.Version, Dev: e.Dev, Link: strings.HasPrefix(e.Version, "file:")}
		addOldEntries(packages, parent+installed+name+"/", e.Dependencies)
	}
}

// folderLines finds the line of each package's key, as npm lays the file out.
func folderLines(text string) map[string]int {
	lines, number := map[string]int{}, 0
	for line := range strings.Lines(text) {
		number++
		if key, ok := strings.CutSuffix(line, "\": {\n"); ok {
			lines[strings.TrimLeft(key, " \t\"")] = number
		}
	}
	return lines
}

// ReadComposer lists the packages of a composer.lock.
func ReadComposer(text []byte) ([]Component, error) {
	var lock struct {
		Packages    []manifest `json:"packages"`
		Development []manifest `json:"packages-dev"`
	}
	if err := jsontext.Decode(text, &lock); err != nil {
		return nil, err
	}
	var list []Component
	seen := declared{}
	for i, m := range slices.Concat(lock.Packages, lock.Development) {
		m.Dev = i >= len(lock.Packages)
		c := m.component(seen)
		c.Ecosystem = "composer"
		list = append(list, c)
	}
	return list, nil
}
