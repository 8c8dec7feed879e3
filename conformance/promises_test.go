package conformance

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/reference"
	"github.com/universal-agent-harness/uah/plugins/sdk"
	"github.com/universal-agent-harness/uah/policies"
)

func keeps(t *testing.T, list string, offered []string) {
	t.Helper()
	if err := harness.Keep(harness.Latest, list, offered); err != nil {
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

func TestReleasedCommands(t *testing.T) { keeps(t, "commands.txt", commandLines(t)) }

func TestReleasedRegoInputs(t *testing.T) {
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
func TestReleasedRuleIDs(t *testing.T) {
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

func TestReleasedSchemaFields(t *testing.T) {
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
	keeps(t, "schemas.txt", append(lines, listsThatGrew(t, lines)...))
}

// listsThatGrew returns each promised list of choices, such as the rules that a profile can name, whose every choice is still offered.
func listsThatGrew(t *testing.T, offered []string) (kept []string) {
	promises, err := harness.Promised(harness.Latest, "schemas.txt")
	if err != nil {
		t.Fatal(err)
	}
	for _, promise := range promises {
		field, list, isList := strings.Cut(promise, " takes [")
		offers := func(line string) bool {
			lacks := func(choice string) bool { return !strings.Contains(line, choice) }
			return strings.HasPrefix(line, field+" takes [") && !slices.ContainsFunc(strings.Split(strings.TrimSuffix(list, "]"), ", "), lacks)
		}
		if isList && slices.ContainsFunc(offered, offers) {
			kept = append(kept, promise)
		}
	}
	return kept
}

func TestReleasedPluginProtocol(t *testing.T) {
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
