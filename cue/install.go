package cue

import (
	"path"
	"strings"
)

// Install is the profile's install section. schema/install.cue explains each field.
// Once loaded, the paths to read start from the same folder as the profile's own.
type Install struct {
	Kit          string              `json:"kit"`
	Instructions []string            `json:"instructions"`
	Skills       map[string]string   `json:"skills"`
	Templates    map[string]Template `json:"templates"`
}

// Template is a file that a team's profile puts in each repository.
type Template struct {
	From string `json:"from"`
	As   string `json:"as"`
}

func (i Install) resolvePaths(own sources) {
	beside := func(at place, name string) string {
		return path.Join(path.Dir(own.fault(at, "").File), strings.ReplaceAll(name, `\`, "/"))
	}
	for name, file := range i.Skills {
		i.Skills[name] = beside(place{"install", "skills", name}, file)
	}
	for target, template := range i.Templates {
		template.From = beside(place{"install", "templates", target, "from"}, template.From)
		i.Templates[target] = template
	}
}
