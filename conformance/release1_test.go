package conformance

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/reference"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

func keeps(t *testing.T, list string, offered []string) {
	t.Helper()
	if err := harness.Keep(list, offered); err != nil {
		t.Error(err)
	}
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
