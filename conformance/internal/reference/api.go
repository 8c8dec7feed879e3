package reference

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// API lists what another module can see of the packages: names, fields, methods and signatures.
//
// It never says where a type is defined, so a type may move. A type goes by its public name, if
// that counts. The members of any other type are listed under each way by which a caller reaches it.
func API(module string, packages []*types.Package, counts func(name string) bool) []string {
	l := &listing{module: module, names: map[*types.TypeName]string{}}
	var objects []types.Object
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				objects = append(objects, object)
			}
		}
	}
	for _, object := range objects {
		l.learnName(object, counts)
	}
	for _, object := range objects {
		l.declare(object)
	}
	return l.lines
}

type listing struct {
	module string
	names  map[*types.TypeName]string
	// open holds the unnamed types whose members are being listed, since a type may hold itself.
	open  []*types.Named
	lines []string
}

func (l *listing) nameOf(object types.Object) string {
	return strings.TrimPrefix(object.Pkg().Path(), l.module) + "." + object.Name()
}

// learnName gives a type with several public names the first in the alphabet.
func (l *listing) learnName(object types.Object, counts func(string) bool) {
	_, isType := object.(*types.TypeName)
	named, isNamed := types.Unalias(object.Type()).(*types.Named)
	if !isType || !isNamed || !counts(l.nameOf(object)) {
		return
	}
	if known, ok := l.names[named.Obj()]; !ok || l.nameOf(object) < known {
		l.names[named.Obj()] = l.nameOf(object)
	}
}

func (l *listing) declare(object types.Object) {
	name := l.nameOf(object)
	switch object := object.(type) {
	case *types.Const:
		l.add(name, "const "+object.Val().ExactString(), object.Type())
	case *types.Var:
		l.add(name, "var", object.Type())
	case *types.Func:
		if !l.isOwn(object.Type()) {
			l.add(name, "is", object.Type())
		}
	case *types.TypeName:
		l.add(name, "names", object.Type())
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && l.names[named.Obj()] == name {
			l.members(name, named)
		}
	}
}

// isOwn reports whether a function takes the key that no other module can make.
func (l *listing) isOwn(function types.Type) bool {
	params := function.(*types.Signature).Params()
	return params.Len() > 0 && params.At(params.Len()-1).Type().String() == l.module+"internal/own.Key"
}

func (l *listing) add(at, kind string, t types.Type) {
	spelt := l.spell(at, t)
	l.lines = append(l.lines, at+" "+kind+" "+spelt)
}

// spell writes a type without the names of its parameters, which may change.
func (l *listing) spell(at string, t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Signature:
		params := l.spellAll(at+"(in)", t.Params())
		if t.Variadic() {
			params += "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", params, l.spellAll(at+"(out)", t.Results())), " ()")
	case *types.Pointer:
		return "*" + l.spell(at, t.Elem())
	case *types.Slice:
		return "[]" + l.spell(at, t.Elem())
	case *types.Map:
		return "map[" + l.spell(at+"(key)", t.Key()) + "]" + l.spell(at, t.Elem())
	case *types.Struct:
		l.fields(at, t)
		return "struct"
	case *types.Named:
		return l.spellNamed(at, t)
	}
	return types.Unalias(t).String()
}

func (l *listing) spellAll(at string, tuple *types.Tuple) string {
	var all []string
	for i := range tuple.Len() {
		all = append(all, l.spell(fmt.Sprint(at, i), tuple.At(i).Type()))
	}
	return strings.Join(all, ", ")
}

func (l *listing) spellNamed(at string, t *types.Named) string {
	if name, ok := l.names[t.Obj()]; ok {
		return name
	}
	pkg := t.Obj().Pkg()
	if pkg == nil {
		return t.Obj().Name()
	}
	if !strings.HasPrefix(pkg.Path(), l.module) {
		parts := []string{pkg.Path() + "." + t.Obj().Name()}
		for i := range t.TypeArgs().Len() {
			parts = append(parts, "["+l.spell(fmt.Sprint(at, "(of)", i), t.TypeArgs().At(i))+"]")
		}
		return strings.Join(parts, "")
	}
	if !slices.Contains(l.open, t) {
		l.open = append(l.open, t)
		l.members(at, t)
		l.open = l.open[:len(l.open)-1]
	}
	return "unnamed"
}

func (l *listing) members(at string, t *types.Named) {
	l.add(at, "of", t.Underlying())
	onValue := types.NewMethodSet(t)
	for method := range types.NewMethodSet(types.NewPointer(t)).Methods() {
		name := method.Obj().Name()
		if !method.Obj().Exported() || l.isOwn(method.Type()) {
			continue
		}
		l.add(at+"."+name, "method", method.Type())
		if onValue.Lookup(nil, name) != nil {
			l.lines = append(l.lines, at+"."+name+" needs no pointer")
		}
	}
}

func (l *listing) fields(owner string, fields *types.Struct) {
	for i := range fields.NumFields() {
		field, kind := fields.Field(i), "field"
		if field.Embedded() {
			kind = "embedded field"
		}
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
