package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/universal-agent-harness/uah/internal/advisories"
	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

func pythonKey(name string) string { return advisories.Normalise("pypi", name) }

type poetryEntry struct {
	Name, Version, Category string
	Groups                  []string
	// Dependencies is a table for Poetry, and a list for PDM.
	Dependencies any
	Files        []struct{ File string }
	Source       struct{ Type string }
	// PDM says in these where a package comes from.
	Git, Path, URL string
}

// readPoetry also reads PDM's lock file, which has the same outline.
func readPoetry(text []byte) (*Lock, error) {
	var lock struct {
		Package  []poetryEntry
		Metadata map[string]any
	}
	if err := decodeTOML(text, &lock); err != nil {
		return nil, err
	}
	if lock.Package == nil && lock.Metadata == nil {
		return nil, errors.New("1: not a Poetry or PDM lock file")
	}
	g, lines := newGraph("pypi"), headerLines(text, "[[package]]", len(lock.Package))
	for i, entry := range lock.Package {
		if entry.Name == "" {
			return nil, fmt.Errorf("%d: a package lacks its name", max(lines[i], 1))
		}
		p := entry.resolved()
		p.Line = lines[i]
		position := g.add(p, pythonKey(p.Name))
		byName, _ := entry.Dependencies.(map[string]any)
		for _, name := range sortedKeys(byName) {
			g.need(position, pythonKey(name))
		}
		list, _ := entry.Dependencies.([]any)
		for _, r := range pythonRequirements(list) {
			g.need(position, pythonKey(r.Name))
		}
	}
	return g.finish(), nil
}

func (e poetryEntry) resolved() Package {
	p := Package{Name: e.Name, Version: e.Version}
	p.Development = e.Category == "dev" || len(e.Groups) > 0 && !slices.Contains(e.Groups, "main") && !slices.Contains(e.Groups, "default")
	// With no wheel, installing a package runs its build script.
	p.Script = len(e.Files) > 0 && !slices.ContainsFunc(e.Files, func(f struct{ File string }) bool { return strings.HasSuffix(f.File, ".whl") })
	switch {
	case e.Source.Type == "directory" || e.Path != "":
		p.Origin = Own
	case slices.Contains([]string{"git", "file", "url"}, e.Source.Type) || e.Git+e.URL != "":
		p.Origin = Elsewhere
	}
	return p
}

type uvNeed struct{ Name, Version string }

type uvEntry struct {
	Name, Version string
	Source        map[string]any
	Dependencies  []uvNeed
	Optional      map[string][]uvNeed `toml:"optional-dependencies"`
	Development   map[string][]uvNeed `toml:"dev-dependencies"`
	Sdist         *struct{}
	Wheels        []struct{}
}

func readUV(text []byte) (*Lock, error) {
	var lock struct {
		Version  int
		Package  []uvEntry
		Manifest struct{ Overrides []uvNeed }
	}
	if err := decodeTOML(text, &lock); err != nil {
		return nil, err
	}
	if lock.Version == 0 && lock.Package == nil {
		return nil, errors.New("1: not a uv lock file")
	}
	g, lines := newGraph("pypi"), headerLines(text, "[[package]]", len(lock.Package))
	for _, override := range lock.Manifest.Overrides {
		g.Exempt = append(g.Exempt, override.Name)
	}
	for i, entry := range lock.Package {
		if entry.Name == "" {
			return nil, fmt.Errorf("%d: a package lacks its name", max(lines[i], 1))
		}
		p := Package{Name: entry.Name, Version: entry.Version, Line: lines[i], Script: entry.Sdist != nil && len(entry.Wheels) == 0}
		switch source := entry.Source; {
		case cmp.Or(source["editable"] != nil, source["virtual"] != nil, source["directory"] != nil):
			p.Origin = Own
		case source != nil && source["registry"] == nil:
			p.Origin = Elsewhere
		}
		g.need(g.add(p, p.Name+" ", p.Name+" "+p.Version), entry.needs()...)
	}
	return g.finish(), checkMajor("uv lock file", strconv.Itoa(lock.Version), 1)
}

func (e uvEntry) needs() (keys []string) {
	all := slices.Clone(e.Dependencies)
	for _, groups := range []map[string][]uvNeed{e.Optional, e.Development} {
		for _, group := range sortedKeys(groups) {
			all = append(all, groups[group]...)
		}
	}
	for _, need := range all {
		keys = append(keys, need.Name+" "+need.Version)
	}
	return keys
}

// readPylock reads the standard lock file, which "pip lock" writes.
func readPylock(text []byte) (*Lock, error) {
	var lock struct {
		Version  string `toml:"lock-version"`
		Packages []struct {
			Name, Version                  string
			Dependencies                   []uvNeed
			Directory, VCS, Archive, Sdist *struct{}
			Wheels                         []struct{}
		}
	}
	if err := decodeTOML(text, &lock); err != nil {
		return nil, err
	}
	if lock.Version == "" {
		return nil, errors.New("1: not a Python lock file, as it has no lock-version")
	}
	g, lines := newGraph("pypi"), headerLines(text, "[[packages]]", len(lock.Packages))
	for i, entry := range lock.Packages {
		p := Package{Name: entry.Name, Version: entry.Version, Line: lines[i], Script: entry.Sdist != nil && len(entry.Wheels) == 0}
		if p.Name == "" {
			return nil, fmt.Errorf("%d: a package lacks its name", max(p.Line, 1))
		}
		if entry.Directory != nil {
			p.Origin = Own
		} else if entry.VCS != nil || entry.Archive != nil {
			p.Origin = Elsewhere
		}
		g.need(g.add(p, p.Name+" ", p.Name+" "+p.Version), uvEntry{Dependencies: entry.Dependencies}.needs()...)
	}
	return g.finish(), checkMajor("Python lock file", lock.Version, 1)
}

func readPipenv(text []byte) (*Lock, error) {
	var lock map[string]map[string]any
	if err := jsontext.Decode(text, &lock); err != nil {
		return nil, err
	}
	if lock["_meta"] == nil && lock["default"] == nil {
		return nil, errors.New("1: not a Pipenv lock file")
	}
	delete(lock, "_meta")
	g, lines := newGraph("pypi"), keyLines(text)
	for _, group := range sortedKeys(lock) {
		for _, name := range sortedKeys(lock[group]) {
			entry, _ := lock[group][name].(map[string]any)
			version, _ := entry["version"].(string)
			g.add(Package{Name: name, Version: strings.TrimLeft(version, "="), Origin: originOf(entry), Line: lines[name], Development: group != "default"})
		}
	}
	return g.finish(), nil
}

func readPipfile(m *Manifest, text []byte) error {
	var file struct {
		Packages    map[string]any
		Development map[string]any `toml:"dev-packages"`
	}
	err := decodeTOML(text, &file)
	m.addTables(false, file.Packages)
	m.addTables(true, file.Development)
	return err
}

func readPyproject(m *Manifest, text []byte) error {
	var file struct {
		Project struct {
			Name, Version string
			Dynamic       []string
			Dependencies  any
			Optional      any `toml:"optional-dependencies"`
		}
		Groups any `toml:"dependency-groups"`
		Tool   struct {
			Poetry struct {
				Name, Version string
				Dependencies  map[string]any
				Development   map[string]any `toml:"dev-dependencies"`
				Group         map[string]struct{ Dependencies map[string]any }
			}
			UV, PDM struct {
				Development any `toml:"dev-dependencies"`
			}
		}
	}
	err := decodeTOML(text, &file)
	project, poetry := file.Project, file.Tool.Poetry
	delete(poetry.Dependencies, "python")
	if m.Name, m.Version = project.Name, project.Version; m.Name == "" {
		m.Name, m.Version = poetry.Name, poetry.Version
	}
	m.Requirements = pythonRequirements([]any{project.Dependencies, project.Optional})
	m.addTables(false, poetry.Dependencies)
	for _, r := range pythonRequirements([]any{file.Groups, file.Tool.UV.Development, file.Tool.PDM.Development}) {
		r.Development = true
		m.Requirements = append(m.Requirements, r)
	}
	m.addTables(true, poetry.Development)
	for _, group := range sortedKeys(poetry.Group) {
		m.addTables(true, poetry.Group[group].Dependencies)
	}
	m.Dynamic = poetry.Dependencies == nil && slices.ContainsFunc(project.Dynamic, func(field string) bool { return strings.HasSuffix(field, "dependencies") })
	return err
}

// pythonRequirements reads lists of requirements, and tables of such lists.
func pythonRequirements(value any) (list []Requirement) {
	switch value := value.(type) {
	case string:
		if r := PythonRequirement(value); r.Name != "" {
			list = append(list, r)
		}
	case []any:
		for _, item := range value {
			// A table in a list of requirements includes another group.
			if table, ok := item.(map[string]any); !ok || table["include-group"] == nil {
				list = append(list, pythonRequirements(item)...)
			}
		}
	case map[string]any:
		for _, group := range sortedKeys(value) {
			list = append(list, pythonRequirements(value[group])...)
		}
	}
	return list
}
