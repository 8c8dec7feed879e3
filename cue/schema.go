package cue

import (
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"
)

//go:embed schema profiles
var builtin embed.FS

// schema is one definition, such as #Goal, in a CUE context of its own. A context
// never frees what it has evaluated, so none is kept between loads.
type schema struct {
	ctx        *cue.Context
	all        cue.Value
	definition cue.Value
}

func loadSchema(definition string) (schema, error) {
	files, err := fs.Glob(builtin, "schema/*.cue")
	if err != nil {
		return schema{}, err
	}
	instance := build.NewContext().NewInstance("", nil)
	for _, file := range files {
		text, err := builtin.ReadFile(file)
		if err != nil {
			return schema{}, err
		}
		syntax, err := parser.ParseFile(file, text)
		if err == nil {
			err = instance.AddSyntax(syntax)
		}
		if err != nil {
			return schema{}, fmt.Errorf("read the built-in schema %s: %w", file, err)
		}
	}
	s := schema{ctx: cuecontext.New()}
	s.all = s.ctx.BuildInstance(instance)
	s.definition = s.all.LookupPath(cue.ParsePath(definition))
	if !s.definition.Exists() {
		return schema{}, fmt.Errorf("compile the built-in schema %s: %w", definition, s.definition.Err())
	}
	return s, nil
}

func (s schema) apply(data any) cue.Value {
	// Data that came from JSON always goes back to it, and JSON is CUE.
	encoded, _ := json.Marshal(data)
	return s.definition.Unify(s.ctx.CompileBytes(encoded))
}

// decode validates the merged files and stores them, defaults filled in, in out.
func (s schema) decode(files sources, out any) (cue.Value, error) {
	data := files.merged()
	value := s.apply(data)
	if err := value.Validate(cue.Concrete(true), cue.All()); err != nil {
		return cue.Value{}, join(s.explain(err, files, data))
	}
	if err := join(checkGlobs(value, nil, files)); err != nil {
		return cue.Value{}, err
	}
	encoded, err := value.MarshalJSON()
	if err == nil {
		err = json.Unmarshal(encoded, out)
	}
	if err != nil {
		return cue.Value{}, files.fault(nil, "%v", err)
	}
	return value, nil
}

func fieldNames(value cue.Value) []string {
	var names []string
	for fields, err := value.Fields(cue.Optional(true)); err == nil && fields.Next(); {
		names = append(names, fields.Selector().Unquoted())
	}
	return names
}
