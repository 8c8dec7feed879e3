package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/reference"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

// keeps compares what the product offers now with a list of promises. UPDATE=1 adds to the list, and never takes from it.
func keeps(t *testing.T, list string, offered []string) {
	t.Helper()
	file := filepath.Join(harness.Root(), "conformance", "release1", list)
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if broken := without(promised, offered); len(broken) > 0 {
		t.Errorf("release1/%s promises these, and they are gone or have changed:\n%s", list, strings.Join(broken, "\n"))
	}
	added := without(offered, promised)
	if len(added) == 0 {
		return
	} else if os.Getenv("UPDATE") == "" {
		t.Fatalf("release1/%s lacks these; to promise them for good, rerun with UPDATE=1:\n%s", list, strings.Join(added, "\n"))
	}
	if err := os.WriteFile(file, []byte(strings.Join(without(append(promised, added...), nil), "\n")+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}

// without returns the lines that others lacks, sorted and each once.
func without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(lines))), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

// commandLines reads the reference, which a test in cmd/uah holds equal to the real grammar.
func commandLines(t *testing.T) (lines []string) {
	const page = "docs/reference/commands.md"
	command := ""
	for line := range strings.Lines(readAll(t, page)[page]) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			command = strings.TrimSpace(heading)
			lines = append(lines, command)
		} else if strings.HasPrefix(line, "| `") {
			cells := strings.Split(strings.ReplaceAll(line[2:], "`", ""), " | ")
			for name := range strings.SplitSeq(cells[0], ", ") {
				for value := range strings.SplitSeq(cells[1], ", ") {
					lines = append(lines, fmt.Sprintf("%s %s takes %s", command, name, value))
				}
			}
		}
	}
	return lines
}

func TestRelease1Commands(t *testing.T) { keeps(t, "commands.txt", commandLines(t)) }

func TestRelease1RegoInputs(t *testing.T) {
	sections, err := reference.Inputs(harness.Root())
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, section := range sections {
		for _, f := range section.Fields {
			lines = append(lines, fmt.Sprintf("%s input.%s %s", section.Name, f.Path, f.Type))
		}
	}
	keeps(t, "inputs.txt", lines)
}

// Profiles, waivers and scripts name rules by their ids.
func TestRelease1RuleIDs(t *testing.T) {
	rules, err := policies.New().Rules()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, rule := range rules {
		lines = append(lines, rule.Subject+" "+rule.ID)
	}
	keeps(t, "rules.txt", lines)
}

func TestRelease1SchemaFields(t *testing.T) {
	definitions, err := reference.Definitions(harness.Root())
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for name, section := range definitions {
		for _, f := range section.Fields {
			for choice := range strings.SplitSeq(f.Type, " | ") {
				if choice != "" {
					lines = append(lines, strings.Join(strings.Fields(name+" "+f.Path+" takes "+choice), " "))
				}
			}
		}
	}
	keeps(t, "schemas.txt", lines)
}

func TestRelease1PluginProtocol(t *testing.T) {
	keeps(t, "plugin.txt", append(wireFields("request", reflect.TypeFor[sdk.Request]()), wireFields("report", reflect.TypeFor[sdk.Report]())...))
}

func wireFields(at string, t reflect.Type) (lines []string) {
	switch {
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			lines = append(lines, wireFields(at+"."+name, field.Type)...)
		}
		return lines
	case t.Kind() == reflect.Interface, t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return []string{at + " any"}
	case t.Kind() == reflect.Slice:
		return wireFields(at+"[]", t.Elem())
	case t.Kind() == reflect.Map:
		return wireFields(at+".NAME", t.Elem())
	}
	return []string{at + " " + t.Kind().String()}
}
