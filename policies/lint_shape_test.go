package policies

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestLintFindsWhatWouldMakeADecisionFail(t *testing.T) {
	const fires = ` if input.plugin == "tests"`
	for rule, want := range map[string]string{
		`deny[m] if m := input.plugin`:                          "makes deny an object",
		`warn["a"] := "b"`:                                      "makes warn an object",
		`ask.a contains "b"` + fires:                            "makes ask an object",
		`deny := {"rule": "a", "message": "b"}`:                 "makes deny an object",
		`deny` + fires:                                          "makes deny a single value",
		`default deny := false`:                                 "makes deny a single value",
		`deny := count(input.plugin)`:                           "makes deny a single value",
		`deny(x) := x`:                                          "makes deny a function",
		`deny := {"a"}` + fires:                                 "deny has no value unless",
		`deny contains true` + fires:                            "neither text nor an object",
		`deny contains ["a"]` + fires:                           "neither text nor an object",
		`deny contains {"msg": "a"}` + fires:                    `has no "message"`,
		`deny contains r if r := {"rule": input.plugin}`:        `has no "message"`,
		`deny contains {"rule": 1, "message": "a"}` + fires:     `"rule" that is not text`,
		`deny contains {"message": ["a"]}` + fires:              `"message" that is not text`,
		`deny contains {"message": "a", "level": "4"}` + fires:  `"level" that is not a number`,
		`deny contains "a"` + fires:                             "",
		`deny contains {"message": input.plugin, "x": [1]}`:     "",
		`deny := {input.plugin | input.plugin == "tests"}`:      "",
		"default deny := []\n" + `deny := ["a"]` + fires:        "",
		`deny := ["a"]` + fires + ` else := []`:                 "",
		`deny contains m if m := sprintf("%s", [input.plugin])`: "",
	} {
		findings, err := Lint(fstest.MapFS{"p/a.rego": {Data: []byte("package uah.gate\n" + rule)}}, "p")
		var got []string
		for _, finding := range findings {
			if !finding.Warning {
				got = append(got, finding.Error())
			}
		}
		if err != nil || (want == "") != (len(got) == 0) || !strings.Contains(strings.Join(got, "\n"), want) {
			t.Errorf("%s: got %q, %v", rule, got, err)
		}
	}
}
