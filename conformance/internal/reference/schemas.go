package reference

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"
)

// schemas holds each CUE definition. It is read as syntax, since evaluation loses the names of types.
// A definition that is no struct has one field, with no path.
type schemas map[string]*Section

// Definitions returns the fields of every CUE definition.
func Definitions(root string) (map[string]*Section, error) {
	files, err := filepath.Glob(filepath.Join(root, "cue", "schema", "*.cue"))
	if err != nil {
		return nil, err
	}
	// The file that introduces the profile gives its first fields.
	slices.SortStableFunc(files, func(a, b string) int { return strings.Count(b, "profile.cue") - strings.Count(a, "profile.cue") })
	all := schemas{}
	for _, file := range files {
		syntax, err := parser.ParseFile(file, nil, parser.ParseComments)
		if err != nil {
			return nil, err
		}
		for _, decl := range syntax.Decls {
			if field, ok := decl.(*ast.Field); ok {
				all.add(field)
			}
		}
	}
	return all, nil
}

func (all schemas) add(definition *ast.Field) {
	name, doc := source(definition.Label), comment(definition)
	if all[name] == nil {
		all[name] = &Section{Name: name}
	}
	section := all[name]
	if body, ok := definition.Value.(*ast.StructLit); ok && body.Lbrace.IsValid() || strings.HasPrefix(doc, name) {
		section.Doc, doc = section.Doc+doc, ""
	}
	section.Fields = append(section.Fields, fields(Field{Doc: doc}, definition.Value)...)
}

// fields lists the field itself, unless it is only an undescribed struct, and then those inside it.
func fields(f Field, value ast.Expr) []Field {
	at := f.Path
	body, _ := value.(*ast.StructLit)
	if list, ok := value.(*ast.ListLit); ok && len(list.Elts) == 1 {
		if rest, ok := list.Elts[0].(*ast.Ellipsis); ok {
			body, _ = rest.Type.(*ast.StructLit)
			at, f.Type = at+"[]", "[...{}]"
		}
	}
	if body == nil {
		f.Type, f.Default = typeAndDefault(value)
		f.Doc = cmp.Or(f.Doc, complaint(value))
		return []Field{f}
	}
	var all []Field
	inherited := ""
	if !body.Lbrace.IsValid() { // the comment above "a: b: c" is about b
		inherited = f.Doc
	} else if f.Doc != "" {
		all = append(all, f)
	}
	for _, decl := range body.Elts {
		if inner, ok := decl.(*ast.Field); ok {
			path := strings.TrimPrefix(at+"."+label(inner.Label), ".")
			all = append(all, fields(Field{Path: path, Doc: inherited + comment(inner), Required: inner.Constraint == token.NOT}, inner.Value)...)
		}
	}
	return all
}

func label(l ast.Label) string {
	text := source(l)
	if pattern, ok := strings.CutPrefix(text, `[=~"^`); ok {
		return strings.NewReplacer(`"]`, "", "$", "").Replace(pattern)
	} else if strings.HasPrefix(text, "[") {
		return "NAME"
	}
	return text
}

var definitionName = regexp.MustCompile(`#[A-Z]\w+`)

func typeAndDefault(value ast.Expr) (typ, preset string) {
	if text := source(value); strings.Contains(text, "for ") && !strings.Contains(text, "error(") {
		return "from " + strings.Join(slices.Compact(definitionName.FindAllString(text, -1)), ", "), ""
	}
	if both, ok := value.(*ast.BinaryExpr); ok && both.Op == token.AND && definitionName.MatchString(source(both.X)) {
		value = both.X // the rest only fills in defaults
	}
	var types []string
	for _, choice := range alternatives(value) {
		text, isDefault := strings.CutPrefix(source(choice), "*")
		if isDefault {
			preset = text
		}
		if !strings.HasPrefix(text, "error(") {
			types = append(types, text)
		}
	}
	// The default is worth listing as a type only among other literals.
	others := slices.DeleteFunc(slices.Clone(types), func(text string) bool { return text == preset })
	if len(others) > 0 && !strings.HasPrefix(others[0], `"`) {
		types = others
	}
	return strings.Join(types, " | "), preset
}

// complaint is what a wrong value is told, which describes the right one.
func complaint(value ast.Expr) string {
	choices := alternatives(value)
	quoted, ok := strings.CutPrefix(source(choices[len(choices)-1]), "error(")
	if text, err := strconv.Unquote(strings.TrimSuffix(quoted, ")")); ok && err == nil {
		return text + "."
	}
	return ""
}

func alternatives(value ast.Expr) []ast.Expr {
	if either, ok := value.(*ast.BinaryExpr); ok && either.Op == token.OR {
		return append(alternatives(either.X), alternatives(either.Y)...)
	}
	return []ast.Expr{value}
}

func source(node ast.Node) string {
	text, _ := format.Node(node) // it was just parsed
	return strings.NewReplacer("[ ", "[", ", ]", "]").Replace(strings.Join(strings.Fields(string(text)), " "))
}

func comment(node ast.Node) (text string) {
	for _, group := range ast.Comments(node) {
		text += group.Text()
	}
	return text
}

// page shows a definition, and then each one that it uses.
func (all schemas) page(title string) string {
	used := []string{"#" + title}
	p := newPage(title, "cue/schema", prose(all[used[0]].Doc)+
		"\nTypes are in CUE's notation. `NAME` stands for a key that you choose, and `[]` for each item of a list.")
	var plain []*Section
	for i := 0; i < len(used); i++ {
		section := all[used[i]]
		for _, f := range section.Fields {
			for _, name := range definitionName.FindAllString(f.Type, -1) {
				if !slices.Contains(used, name) {
					used = append(used, name)
				}
			}
		}
		if len(section.Fields) == 1 && section.Fields[0].Path == "" {
			plain = append(plain, section)
			continue
		}
		p.table(strings.TrimPrefix(section.Name, "#"), "", "Field", "Type", "Default", "Says")
		for _, f := range section.Fields {
			preset := code(f.Default)
			if f.Required {
				preset = "required"
			}
			p.row(code(f.Path), code(f.Type), preset, prose(f.Doc))
		}
	}
	p.table("Types", "", "Type", "Is", "Says")
	for _, section := range plain {
		p.row(code(section.Name), code(section.Fields[0].Type), prose(section.Doc+section.Fields[0].Doc))
	}
	return p.String()
}
