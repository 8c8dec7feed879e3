package conformance

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
)

func TestRelease1GoAPI(t *testing.T) {
	if _, err := harness.Bin(); err != nil { // it ties this test's cached result to the sources
		t.Fatal(err)
	}
	public := slices.DeleteFunc(goList(t, "-f", `{{if ne .Name "main"}}{{.ImportPath}}{{end}}`, "./..."), func(path string) bool {
		return path == "" || strings.Contains(path, "/internal") || topFolder(path) == "conformance"
	})
	compiled := map[string]string{}
	for _, line := range goList(t, append([]string{"-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}"}, public...)...) {
		path, file, _ := strings.Cut(line, " ")
		compiled[path] = file
	}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	api := &listing{seen: map[*types.Named]bool{}}
	for _, path := range public {
		pkg, err := packages.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				api.declare(object)
			}
		}
	}
	keeps(t, "api.txt", api.lines)
}

// listing holds all that another module can reach, which includes internal types that it cannot name.
type listing struct {
	lines []string
	seen  map[*types.Named]bool
}

func shortPath(pkg *types.Package) string { return strings.TrimPrefix(pkg.Path(), module) }

func (l *listing) add(name, kind string, t types.Type) {
	l.lines = append(l.lines, fmt.Sprintf("%s %s %s", name, kind, l.spell(t)))
}

func (l *listing) declare(object types.Object) {
	name := shortPath(object.Pkg()) + "." + object.Name()
	switch object := object.(type) {
	case *types.Const:
		l.add(name, "const "+object.Val().ExactString(), object.Type())
	case *types.TypeName:
		l.add(name, "is", types.Unalias(object.Type()))
	case *types.Var:
		l.add(name, "var", object.Type())
	default:
		l.add(name, "is", object.Type())
	}
}

// spell writes a type without the names of its parameters, which may change, and lists each of our types in it.
func (l *listing) spell(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		params := l.spellAll(t.Params())
		if t.Variadic() {
			params += "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", params, l.spellAll(t.Results())), " ()")
	case *types.Pointer:
		return "*" + l.spell(t.Elem())
	case *types.Slice:
		return "[]" + l.spell(t.Elem())
	case *types.Map:
		return "map[" + l.spell(t.Key()) + "]" + l.spell(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			l.spell(field.Type())
		}
	case *types.Named:
		for arg := range t.TypeArgs().Types() {
			l.spell(arg)
		}
		l.members(t)
	}
	return types.TypeString(types.Unalias(t), shortPath)
}

func (l *listing) spellAll(tuple *types.Tuple) string {
	var all []string
	for v := range tuple.Variables() {
		all = append(all, l.spell(v.Type()))
	}
	return strings.Join(all, ", ")
}

func (l *listing) members(t *types.Named) {
	pkg := t.Obj().Pkg()
	if pkg == nil || !strings.HasPrefix(pkg.Path(), module) || l.seen[t] {
		return
	}
	l.seen[t] = true
	name := shortPath(pkg) + "." + t.Obj().Name()
	if fields, ok := t.Underlying().(*types.Struct); ok {
		l.fields(name, fields)
	} else {
		l.add(name, "of", t.Underlying())
	}
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		if method.Obj().Exported() {
			l.add(name+"."+method.Obj().Name(), "method", method.Type())
		}
	}
}

func (l *listing) fields(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field, kind := fields.Field(i), "field"
		// The plugin protocol and the journal's events are these structs as JSON.
		if key, _, _ := strings.Cut(reflect.StructTag(fields.Tag(i)).Get("json"), ","); key != "" {
			kind += fmt.Sprintf(" %q", key)
		}
		if inner, ok := field.Type().Underlying().(*types.Struct); ok && field.Embedded() && !field.Exported() {
			l.fields(owner, inner)
		} else if field.Exported() {
			l.add(owner+"."+field.Name(), kind, field.Type())
		}
	}
}
