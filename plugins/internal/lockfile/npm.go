package lockfile

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

const installed = "node_modules/"

// table holds dependencies by name, each with a version or a table that says where it comes from.
type table map[string]any

// UnmarshalJSON takes anything but an object as empty: PHP writes an empty table as [], and so did early npm packages.
func (t *table) UnmarshalJSON(data []byte) error {
	if len(data) == 0 || data[0] != '{' {
		return nil
	}
	return json.Unmarshal(data, (*map[string]any)(t))
}

// npmNeeds are the tables of a package.json, which npm's and Bun's lock files repeat.
type npmNeeds struct {
	Dependencies, OptionalDependencies, DevDependencies, PeerDependencies table
}

// asked leaves out peers, which a package manager need not install.
func (n npmNeeds) asked() []string {
	return sortedKeys(n.Dependencies, n.OptionalDependencies, n.DevDependencies)
}

func (n npmNeeds) all() []string { return append(n.asked(), sortedKeys(n.PeerDependencies)...) }

type npmEntry struct {
	npmNeeds
	Name, Version               string
	Resolved                    any
	License, Licenses           Licences
	Dev, Link, HasInstallScript bool
}

// Licences is a manifest's licence field: a string, an object with a type, or a list of either.
type Licences []string

// UnmarshalJSON passes over what names no licence.
func (l *Licences) UnmarshalJSON(data []byte) error {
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
			*l = append(*l, text)
		}
	}
	return nil
}

// oldEntry is a package in a lock file of version 1.
type oldEntry struct {
	Version      string
	Dev          bool
	Requires     table
	Dependencies map[string]oldEntry
}

// ReadNPM reads a package-lock.json or npm-shrinkwrap.json.
func ReadNPM(text []byte) (*Lock, error) {
	var lock struct {
		LockfileVersion int
		Packages        map[string]npmEntry
		Dependencies    map[string]oldEntry
	}
	if err := jsontext.Decode(text, &lock); err != nil {
		return nil, err
	}
	if lock.LockfileVersion == 0 && lock.Packages == nil && lock.Dependencies == nil {
		return nil, errors.New("1: not an npm lock file")
	}
	if lock.Packages == nil {
		lock.Packages = map[string]npmEntry{}
		addOldEntries(lock.Packages, "", lock.Dependencies)
	}
	g, lines := newGraph("npm"), keyLines(text)
	for _, folder := range sortedKeys(lock.Packages) {
		entry := lock.Packages[folder]
		p := entry.installedAt(folder)
		p.Line = cmp.Or(lines[folder], lines[cmp.Or(p.Alias, p.Name)])
		if p.Folder == "" && !entry.Link {
			g.member(folder, entry.asked())
		}
		position := g.add(p, folder)
		for _, name := range entry.all() {
			g.need(position, nearestFolder(lock.Packages, folder, name))
		}
	}
	return g.finish(), checkMajor("npm lock file", strconv.Itoa(lock.LockfileVersion), 4)
}

func (e npmEntry) installedAt(folder string) Package {
	p := Package{Name: e.Name, Version: e.Version, Development: e.Dev, Script: e.HasInstallScript, Licences: slices.Concat(e.License, e.Licenses)}
	at := strings.LastIndex(folder, installed)
	if at < 0 {
		p.Origin = Own
		return p
	}
	called := folder[at+len(installed):]
	if p.Name = cmp.Or(p.Name, called); p.Name != called {
		p.Alias = called
	}
	if e.Link {
		p.Origin = Own
		return p
	}
	resolved, _ := e.Resolved.(string)
	if p.Folder = folder; isGitOrFile(resolved) || strings.Contains(e.Version, ":") {
		p.Origin = Elsewhere
	}
	return p
}

// isGitOrFile is false of any other address, since a private registry can have any.
func isGitOrFile(address string) bool {
	return strings.HasPrefix(address, "git") || strings.HasPrefix(address, "file:") || strings.HasPrefix(address, "https://codeload.")
}

// nearestFolder finds a dependency as Node does, in the closest node_modules at or above a folder.
func nearestFolder(packages map[string]npmEntry, from, name string) string {
	for dir := from; dir != "." && dir != "/" && dir != ""; dir = path.Dir(dir) {
		if _, ok := packages[dir+"/"+installed+name]; ok {
			return dir + "/" + installed + name
		}
	}
	return installed + name
}

func addOldEntries(packages map[string]npmEntry, parent string, entries map[string]oldEntry) {
	for name, old := range entries {
		entry := npmEntry{Version: old.Version, Dev: old.Dev, Link: strings.HasPrefix(old.Version, "file:")}
		if target, aliased := strings.CutPrefix(old.Version, "npm:"); aliased {
			entry.Name, entry.Version = SplitNPM(target)
		}
		entry.Dependencies = old.Requires
		packages[parent+installed+name] = entry
		addOldEntries(packages, parent+installed+name+"/", old.Dependencies)
	}
}

// SplitNPM splits "name@rest". The name may have a scope, which starts with the same sign.
func SplitNPM(spec string) (name, rest string) {
	if at := strings.IndexByte(spec[min(1, len(spec)):], '@'); at >= 0 {
		return spec[:at+1], spec[at+2:]
	}
	return spec, ""
}

// keyLines finds the first line on which each key opens an object or a list, as package managers lay JSON out.
func keyLines(text []byte) map[string]int {
	lines := map[string]int{}
	for number, line := range numbered(text) {
		key, value, found := strings.Cut(strings.TrimLeft(line, " \t\""), `": `)
		if found && lines[key] == 0 && (strings.HasPrefix(value, "{") || strings.HasPrefix(value, "[")) {
			lines[key] = number
		}
	}
	return lines
}
