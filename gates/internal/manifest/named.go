package manifest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/universal-agent-harness/uah/plugins/licence"
)

// table holds dependencies by name, each with a version or a table that says where it comes from.
type table map[string]any

// names lists the dependencies of some tables, by the names under which they are published. A folder of the project is none.
func names(tables ...table) (list []string) {
	for _, t := range tables {
		for _, name := range slices.Sorted(maps.Keys(t)) {
			version, _ := t[name].(string)
			source, _ := t[name].(map[string]any)
			protocol, _, _ := strings.Cut(version, ":")
			if slices.Contains([]string{"workspace", "file", "link", "portal"}, protocol) && !strings.HasSuffix(version, "gz") ||
				source["path"] != nil || source["workspace"] == true {
				continue
			}
			if published, renamed := source["package"].(string); renamed {
				name = published
			}
			list = append(list, name)
		}
	}
	return list
}

func readPackageJSON(m *licence.Manifest, text []byte) error {
	var file struct {
		Name, Version                                       string
		Dependencies, OptionalDependencies, DevDependencies table
	}
	err := json.Unmarshal(text, &file)
	m.Name, m.Version = file.Name, file.Version
	m.Needs, m.Development = names(file.Dependencies, file.OptionalDependencies), names(file.DevDependencies)
	return err
}

func readComposerJSON(m *licence.Manifest, text []byte) error {
	var file struct {
		Name, Version string
		// PHP writes an empty table as [].
		Require     any
		Development any `json:"require-dev"`
	}
	err := json.Unmarshal(text, &file)
	packages := func(value any) []string {
		t, _ := value.(map[string]any)
		// PHP and its extensions have no vendor. A name that ends so is an interface, which another package provides.
		return slices.DeleteFunc(names(t), func(name string) bool {
			return !strings.Contains(name, "/") || strings.HasSuffix(name, "-implementation")
		})
	}
	m.Name, m.Version, m.Needs, m.Development = file.Name, file.Version, packages(file.Require), packages(file.Development)
	return err
}

type cargoTables struct {
	Dependencies table
	Build        table `toml:"build-dependencies"`
	Development  table `toml:"dev-dependencies"`
}

func readCargoTOML(m *licence.Manifest, text []byte) error {
	var file struct {
		cargoTables
		Package   struct{ Name, Version any }
		Workspace cargoTables
		Target    map[string]cargoTables
	}
	err := toml.Unmarshal(text, &file)
	m.Name, _ = file.Package.Name.(string)
	m.Version, _ = file.Package.Version.(string)
	all := []cargoTables{file.cargoTables, file.Workspace}
	for _, target := range slices.Sorted(maps.Keys(file.Target)) {
		all = append(all, file.Target[target])
	}
	for _, each := range all {
		m.Needs = append(m.Needs, names(each.Dependencies)...)
		m.Development = append(m.Development, names(each.Build, each.Development)...)
	}
	return err
}

func readPipfile(m *licence.Manifest, text []byte) error {
	var file struct {
		Packages    table
		Development table `toml:"dev-packages"`
	}
	err := toml.Unmarshal(text, &file)
	m.Needs, m.Development = names(file.Packages), names(file.Development)
	return err
}

func readPyproject(m *licence.Manifest, text []byte) error {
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
				Dependencies  table
				Development   table `toml:"dev-dependencies"`
				Group         map[string]struct{ Dependencies table }
			}
			UV, PDM struct {
				Development any `toml:"dev-dependencies"`
			}
		}
	}
	err := toml.Unmarshal(text, &file)
	project, poetry := file.Project, file.Tool.Poetry
	delete(poetry.Dependencies, "python")
	m.Name, m.Version = project.Name, project.Version
	if m.Name == "" {
		m.Name, m.Version = poetry.Name, poetry.Version
	}
	m.Needs = slices.Concat(requirements(project.Dependencies), requirements(project.Optional), names(poetry.Dependencies))
	m.Development = slices.Concat(requirements(file.Groups), requirements(file.Tool.UV.Development), requirements(file.Tool.PDM.Development), names(poetry.Development))
	for _, group := range slices.Sorted(maps.Keys(poetry.Group)) {
		m.Development = append(m.Development, names(poetry.Group[group].Dependencies)...)
	}
	m.Unnamed = poetry.Dependencies == nil && slices.ContainsFunc(project.Dynamic, func(field string) bool { return strings.HasSuffix(field, "dependencies") })
	return err
}

// requirements returns the names in a list of Python's requirements, such as "requests[socks]>=2", or in a table of such lists.
func requirements(value any) (list []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, group := range slices.Sorted(maps.Keys(value)) {
			list = append(list, requirements(value[group])...)
		}
	case []any:
		for _, item := range value {
			if text, ok := item.(string); ok {
				text = strings.TrimSpace(text)
				list = append(list, text[:strings.IndexAny(text+" ", " [(<>=!~;@")])
			}
		}
	}
	return list
}
