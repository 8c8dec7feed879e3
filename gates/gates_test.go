package gates

import (
	"encoding/json"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

func TestThePublishedSchemaListsEveryFact(t *testing.T) {
	var schema struct{ Properties map[string]any }
	text, err := os.ReadFile("../policies/schema/gate/input.json")
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for field := range reflect.TypeFor[facts]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		names = append(names, name)
	}
	slices.Sort(names)
	if listed := slices.Sorted(maps.Keys(schema.Properties)); !slices.Equal(listed, names) {
		t.Errorf("the schema lists %v, and the input has %v", listed, names)
	}
}

func TestAFolderIsShortenedOnlyWhereItStartsAPath(t *testing.T) {
	r := redactor{}.with("/home/a", "~").with("/app", "")
	for text, want := range map[string]string{
		"/app/src/x.py:3":        "src/x.py:3",
		"at (/app/x.js) in /app": "at (x.js) in .",
		"src/app/x ./app /apple": "src/app/x ./app /apple",
		"/home/a/go /home/ab":    "~/go /home/ab",
	} {
		if got := r.redact(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestASecretIsFoundByTheArgumentBeforeIt(t *testing.T) {
	value := "Zq8" + "vT3kLm9xWp"
	got := redactor{}.redactArgs([]string{"deploy", "--password", value, "--dry-run"})
	if len(got) != 4 || strings.Contains(got[2], value) || got[3] != "--dry-run" {
		t.Errorf("got %q", got)
	}
}

func FuzzParseReport(f *testing.F) {
	for _, seed := range []string{`{"version":1,"findings":[{}]}`, `{"version":1}{}`, `{"version":2}`, `null`, ``} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, out []byte) {
		report, err := parseReport(out)
		if err != nil {
			return
		}
		blank := slices.ContainsFunc(report.Findings, func(f sdk.Finding) bool { return f.Rule == "" || f.Message == "" })
		if !json.Valid(out) || report.Version != sdk.Version || blank {
			t.Errorf("%q was read as %+v", out, report)
		}
	})
}
