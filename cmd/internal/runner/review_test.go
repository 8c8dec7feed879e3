package runner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/cue"
)

var criteria = []cue.Criterion{{ID: "green", Gate: "tests"}, {ID: "docs", Review: "the docs cover it"}}

const approval = `{"verdict": "approve", "note": "Read it.", "answers": {"docs": "They do."}}`

func TestOnlyOneWholeVerdictIsUsable(t *testing.T) {
	for answer, want := range map[string]string{
		approval: "<nil>",
		"Of {braces} and {\"other\": 1}:\r\n```json\r\n" + approval + "\r\n```": "<nil>",
		approval + approval:                                  "<nil>",
		`{"verdict": "changes", "note": "No test."}`:         "<nil>",
		approval + `{"verdict": "changes", "note": "Wait."}`: "holds 2",
		"I approve.":                                      "holds 0",
		approval[:len(approval)-1]:                        "holds 0",
		strings.Repeat(`{"a":`, 1<<16):                    "holds 0",
		`{"verdict": "approved", "note": "Fine."}`:        `not "approved"`,
		`{"verdict": true, "note": "Fine."}`:              "must be strings",
		`{"verdict": "changes", "note": " "}`:             `needs a "note"`,
		strings.Replace(approval, `"docs"`, `"green"`, 1): `criterion "docs"`,
	} {
		if _, err := readVerdict(answer, criteria); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.80q gave %v, want %s", answer, err, want)
		}
	}
}

func FuzzVerdict(f *testing.F) {
	f.Add(approval)
	f.Fuzz(func(t *testing.T, answer string) {
		if v, err := readVerdict(answer, criteria); err == nil && v.Verdict != "changes" && (v.Verdict != "approve" || v.Answers["docs"] == "") {
			t.Errorf("accepted %+v", v)
		}
	})
}
