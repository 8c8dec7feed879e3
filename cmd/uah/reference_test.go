package main

import (
	"cmp"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"
)

const referencePage = "../../docs/reference/commands.md"

func TestReferenceIsFresh(t *testing.T) {
	parser, err := newParser(&globals{}, "")
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString("<!-- Generated from cmd/uah by make reference. -->\n\n# Commands\n")
	describeCommand(&page, parser.Model.Node)
	if os.Getenv("UPDATE") != "" {
		if err := os.WriteFile(referencePage, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if got, _ := os.ReadFile(referencePage); string(got) != page.String() {
		t.Error("docs/reference/commands.md is stale: run make reference")
	}
}

// describeCommand writes the headings and rows that conformance/release1 is also made from.
func describeCommand(page *strings.Builder, node *kong.Node) {
	fmt.Fprintf(page, "\n## %s\n\n%s\n", node.FullPath(), node.Help)
	if node.Detail != "" {
		fmt.Fprintf(page, "\n```text\n%s\n```\n", node.Detail)
	}
	var rows strings.Builder
	for _, arg := range node.Positional {
		describeValue(&rows, "<"+arg.Name+">", arg)
	}
	for _, flag := range node.Flags {
		name := "--" + flag.Name
		if flag.Short != 0 {
			name = fmt.Sprintf("-%c, %s", flag.Short, name)
		}
		if !flag.Hidden {
			describeValue(&rows, name, flag.Value)
		}
	}
	if rows.Len() > 0 {
		fmt.Fprintf(page, "\n| Argument | Takes | Default | Does |\n|---|---|---|---|\n%s", &rows)
	}
	children := slices.SortedStableFunc(slices.Values(node.Children), func(a, b *kong.Node) int {
		if node.Parent != nil {
			return 0 // subcommands are declared in the order of their use
		}
		return cmp.Compare(a.Name, b.Name)
	})
	for _, child := range children {
		if !child.Hidden {
			describeCommand(page, child)
		}
	}
}

func describeValue(rows *strings.Builder, name string, value *kong.Value) {
	takes, preset := takes(value.Target.Type()), ""
	if value.Enum != "" {
		takes = "`" + strings.Join(slices.DeleteFunc(value.EnumSlice(), func(s string) bool { return s == "" }), "`, `") + "`"
	}
	switch {
	case value.Required:
		preset = "required"
	case value.Default != "":
		preset = "`" + value.Default + "`"
	case len(value.Tag.Envs) > 0:
		preset = "`$" + value.Tag.Envs[0] + "`"
	}
	help := strings.NewReplacer("|", `\|`, "*", `\*`, "<", "&lt;").Replace(value.Help)
	fmt.Fprintf(rows, "| `%s` | %s | %s | %s |\n", name, takes, preset, help)
}

func takes(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[time.Duration]():
		return "duration"
	case t.Kind() == reflect.Pointer:
		return takes(t.Elem())
	case t.Kind() == reflect.Slice:
		return takes(t.Elem()) + " (many)"
	case t.Kind() == reflect.Map:
		return "name=value (many)"
	case t.Kind() == reflect.Bool:
		return "nothing"
	case t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		return "number"
	}
	return "text"
}
