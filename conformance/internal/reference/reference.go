// Package reference writes docs/reference from the schemas and rules that the program itself uses.
// The page of commands is written in cmd/uah, which alone can see them.
package reference

import (
	"fmt"
	"strings"
)

// A Field is one row of a schema's table.
type Field struct {
	Path, Type, Default, Doc string
	Required                 bool
}

// A Section is one schema's fields.
type Section struct {
	Name, Doc string
	Fields    []Field
}

// Pages returns each page by its file's name. root is the repository's.
func Pages(root string) (map[string]string, error) {
	definitions, err := Definitions(root)
	if err != nil {
		return nil, err
	}
	pages := map[string]string{}
	for _, name := range []string{"Goal", "Profile", "Register", "Trust"} {
		pages[strings.ToLower(name)+".md"] = schemas(definitions).page(name)
	}
	if pages["inputs.md"], err = inputsPage(root); err != nil {
		return nil, err
	}
	pages["rules.md"], err = rulesPage()
	return pages, err
}

type page struct{ strings.Builder }

func newPage(title, source, intro string) *page {
	p := &page{}
	fmt.Fprintf(p, "<!-- Generated from %s by make reference. -->\n\n# %s\n\n%s\n", source, title, intro)
	return p
}

func (p *page) table(heading, doc string, columns ...string) {
	fmt.Fprintf(p, "\n## %s\n\n", heading)
	if doc != "" {
		fmt.Fprintf(p, "%s\n\n", prose(doc))
	}
	p.row(columns...)
	fmt.Fprintf(p, "|%s\n", strings.Repeat("---|", len(columns)))
}

func (p *page) row(cells ...string) {
	for _, cell := range cells {
		fmt.Fprintf(p, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	p.WriteString("|\n")
}

// prose keeps a comment's stars and brackets from being read as Markdown.
func prose(text string) string {
	return strings.NewReplacer("*", `\*`, "<", "&lt;").Replace(strings.Join(strings.Fields(text), " "))
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}
