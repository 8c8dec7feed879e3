package policies

import (
	"testing"

	"github.com/open-policy-agent/opa/v1/tester"
)

func TestBuiltinRego(t *testing.T) {
	modules, store, err := tester.Load([]string{"."}, nil)
	if err != nil {
		t.Fatal(err)
	}
	// A decision fails on a built-in function's error, so a test must not take that for "undefined".
	results, err := tester.NewRunner().SetModules(modules).SetStore(store).RaiseBuiltinErrors(true).RunTests(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	ran := false
	for result := range results {
		if ran = true; !result.Pass() {
			t.Errorf("%s: %s %v", result.Location, result, result.Error)
		}
	}
	if !ran {
		t.Error("no test was found")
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
