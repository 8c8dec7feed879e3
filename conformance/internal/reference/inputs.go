package reference

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type jsonSchema struct {
	Title, Description, Type string
	Enum                     []any
	Required                 []string
	Properties               map[string]*jsonSchema
	Items                    *jsonSchema
	// AdditionalProperties is a schema, or a bool.
	AdditionalProperties json.RawMessage
}

// Inputs returns the fields that Rego is given, by subject.
func Inputs(root string) ([]Section, error) {
	files, err := filepath.Glob(filepath.Join(root, "policies", "schema", "*", "input.json"))
	if err != nil {
		return nil, err
	}
	var sections []Section
	for _, file := range files {
		var schema jsonSchema
		text, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(text, &schema)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		sections = append(sections, Section{filepath.Base(filepath.Dir(file)), schema.Title, schema.fields("")})
	}
	return sections, nil
}

func (s *jsonSchema) values() *jsonSchema {
	var values *jsonSchema
	if json.Unmarshal(s.AdditionalProperties, &values) != nil {
		return nil
	}
	return values
}

func (s *jsonSchema) fields(at string) (fields []Field) {
	for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
		inner, path := s.Properties[name], strings.TrimPrefix(at+"."+name, ".")
		fields = append(fields, Field{Path: path, Type: inner.typeName(), Doc: inner.Description + inner.choices(), Required: slices.Contains(s.Required, name)})
		fields = append(fields, inner.fields(path)...)
	}
	if s.Items != nil {
		fields = append(fields, s.Items.fields(at+"[]")...)
	}
	if values := s.values(); values != nil {
		fields = append(fields, values.fields(at+".NAME")...)
	}
	return fields
}

func (s *jsonSchema) typeName() string {
	if s.Items != nil {
		return "array of " + s.Items.typeName()
	} else if values := s.values(); values != nil {
		return "map of " + values.typeName()
	}
	return cmp.Or(s.Type, "any")
}

func (s *jsonSchema) choices() string {
	if inner := cmp.Or(s.Items, s.values()); inner != nil {
		return inner.choices()
	} else if len(s.Enum) == 0 {
		return ""
	}
	var choices []string
	for _, choice := range s.Enum {
		choices = append(choices, code(fmt.Sprintf("%#v", choice)))
	}
	return " One of " + strings.Join(choices, ", ") + "."
}

func inputsPage(root string) (string, error) {
	sections, err := Inputs(root)
	p := newPage("Rego inputs", "policies/schema",
		"What `input` holds for each subject. `uah policy schema SUBJECT` prints the same as JSON Schema. See [writing rules](../policies.md).")
	for _, section := range sections {
		p.table(section.Name, strings.TrimSuffix(section.Doc, ".")+".", "Field", "Type", "Holds")
		for _, f := range section.Fields {
			p.row(code(f.Path), f.Type, prose(f.Doc))
		}
	}
	return p.String(), err
}
