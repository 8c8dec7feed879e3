package policies

import (
	"context"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// doorSet has built-in rules of its own, as a set stored by another release would.
func doorSet(t *testing.T, teams ...map[string]string) *Set {
	layers := []Layer{{Name: builtinLayer, Files: map[string]string{"builtin/door/door.rego": `package uah.builtin.door
		decision := {"deny": deny, "detail": {"floor": input.floor}}
		deny contains {"rule": "locked", "message": "It is locked.", "level": 4} if input.locked`}}}
	for _, files := range teams {
		layers = append(layers, Layer{Name: "repository", Dir: "rules", Files: files})
	}
	encoded, _ := json.Marshal(storedSet{setVersion, layers})
	set, err := Open(encoded)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func rule(text string) map[string]string {
	return map[string]string{"a.rego": "package uah.door\n" + text}
}

func TestTheStrictestLayerWins(t *testing.T) {
	set := doorSet(t,
		map[string]string{
			"a.rego":           "package uah.door\nask contains {\"rule\": \"high\", \"message\": \"m\"} if input.floor > data.limits.top",
			"limits/data.yaml": "top: 3",
		},
		rule(`deny contains "Shut." if input.locked`+"\n"+`warn contains "w" if not data.limits`+"\ndecision := {}"))
	for _, c := range []struct {
		input map[string]any
		want  Outcome
		deny  []Reason
	}{
		{map[string]any{"floor": 1}, Allow, nil},
		{map[string]any{"floor": 4}, Ask, nil},
		{map[string]any{"floor": 4, "locked": true}, Deny, []Reason{
			{Rule: "locked", Message: "It is locked.", Level: 4},
			{Rule: "repository", Message: "Shut.", Layer: "repository"},
		}},
	} {
		record, err := set.Decide(t.Context(), "door", c.input)
		got := record.Decision
		if err != nil || got.Outcome != c.want || !reflect.DeepEqual(got.Deny, c.deny) || len(got.Warn) != 1 || got.Detail == nil {
			t.Errorf("%v: got %+v, %v", c.input, got, err)
		}
	}
}

func TestABrokenPolicyBlocks(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"rules/a.rego:2:":            rule(`deny contains "x" if {`),
		"to_number":                  rule(`deny contains "x" if to_number(sprintf("a%d", [input.floor])) > 1`),
		"deny must be a set":         rule(`deny if input.floor`),
		"gave no result":             rule(`deny if input.absent`),
		"deny holds 7":               rule(`deny contains 7 if true`),
		"time.now_ns is not avail":   rule(`deny contains "x" if time.now_ns() > 0`),
		"http.send is not available": rule(`deny contains "x" if http.send({})`),
		"no answer in time":          rule(`deny contains "x" if { some a in numbers.range(1, 50000); some b in numbers.range(1, 50000); a + b < 0 }`),
		"uah.builtin is reserved":    {"a.rego": "package uah.builtin.door\nx := 1"},
		"nothing asks package":       {"a.rego": "package uah.doors\ndeny contains \"x\" if true"},
		"goes on after it":           {"data.yaml": "a: 1\n---\nb: 2"},
		"rules/data.json":            {"data.json": "[1]"},
	} {
		limit := time.Minute
		if want == "no answer in time" {
			limit = 50 * time.Millisecond
		}
		ctx, cancel := context.WithTimeout(t.Context(), limit)
		record, err := doorSet(t, files).Decide(ctx, "door", map[string]any{"floor": 1})
		cancel()
		if err == nil || !strings.Contains(err.Error(), want) || record.Decision.Outcome != Deny {
			t.Errorf("want %q: got %v, %v", want, record.Decision.Outcome, err)
		}
	}
}

func TestAQuestionThatTheBuiltinRulesCannotAnswerBlocks(t *testing.T) {
	for _, subject := range []string{"door", "window"} {
		if record, err := doorSet(t).Decide(t.Context(), subject, struct{}{}); err == nil || record.Decision.Outcome != Deny {
			t.Errorf("%s: got %+v", subject, record)
		}
	}
}

func TestALayerReadsAlikeHoweverItIsSaved(t *testing.T) {
	layer, err := ReadLayer("repository", fstest.MapFS{
		"p/sub/A.REGO":  {Data: []byte("\ufeffpackage a\r\n")},
		"p/a_test.rego": {Data: []byte("package a_test")},
		"p/README.md":   {},
	}, "p")
	if want := map[string]string{"sub/A.REGO": "package a\n"}; err != nil || !reflect.DeepEqual(layer.Files, want) {
		t.Errorf("got %q, %v", layer.Files, err)
	}
}

func TestALoneCarriageReturnEndsAComment(t *testing.T) {
	layer, err := ReadLayer("repository", fstest.MapFS{"rules/a.rego": {Data: []byte("package uah.door\n# why\rdeny contains \"x\" if true\r")}}, "rules")
	if err != nil {
		t.Fatal(err)
	}
	if record, err := doorSet(t, layer.Files).Decide(t.Context(), "door", map[string]any{"floor": 1}); err != nil || len(record.Decision.Deny) != 1 {
		t.Errorf("got %+v, %v", record.Decision, err)
	}
}
