package policies

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/tester"
)

func TestBuiltinRego(t *testing.T) {
	results, err := tester.Run(t.Context(), ".")
	if err != nil || len(results) == 0 {
		t.Fatalf("%d tests: %v", len(results), err)
	}
	for _, result := range results {
		if !result.Pass() {
			t.Errorf("%s: %s %v", result.Location, result, result.Error)
		}
	}
}

func TestEverySubjectPublishesItsInputAndDescribesItsRules(t *testing.T) {
	for _, subject := range Builtin().subjects() {
		if _, err := Schema(subject); err != nil {
			t.Error(err)
		}
	}
	rules, err := New().Rules()
	if err != nil {
		t.Fatal(err)
	}
	described := map[string]bool{}
	for _, rule := range rules {
		name := rule.Subject + " " + rule.ID
		described[name] = described[name] || rule.Description != ""
	}
	for name, ok := range described {
		if !ok {
			t.Errorf("rule %s has no METADATA", name)
		}
	}
}
