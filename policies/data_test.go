package policies

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestDataFilesJoinAsTheyDoForOPA(t *testing.T) {
	_, data, err := parse(Layer{Files: map[string]string{
		"data.json":            `{"org": {"name": "a", "teams": {"x": 1}}}`,
		"org/data.yaml":        "teams: {z: 2}",
		"org/banned/data.json": `["ls"]`,
		"limit/data.yml":       "3",
		"empty/data.yaml":      "# nothing yet",
	}}, false)
	const want = `{"empty":{},"limit":3,"org":{"banned":["ls"],"name":"a","teams":{"x":1,"z":2}}}`
	if got := string(must(json.Marshal(data))); err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestAValueIsGivenOnlyOnce(t *testing.T) {
	for _, files := range []map[string]string{
		{"data.json": `{"a": [1]}`, "a/data.json": "[2]"},
		{"a/data.json": "[1]", "a/b/data.json": "2"},
		{"a/data.json": `{"b": 1}`, "a/data.yaml": "b: 1"},
	} {
		if _, _, err := parse(Layer{Files: files}, false); err == nil || !strings.Contains(err.Error(), "already defines") {
			t.Errorf("%v: got %v", files, err)
		}
	}
}
