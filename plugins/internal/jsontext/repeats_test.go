package jsontext

import (
	"fmt"
	"strings"
	"testing"
)

func TestAValueThatWouldGoUnreadIsRefused(t *testing.T) {
	type run struct {
		Results  []struct{ Level string }
		Packages map[string]struct {
			Licence string `json:"license"`
		}
	}
	for text, want := range map[string]string{
		"\n {\"runs\": [{\"results\": [{}],\n  \"results\": []}]}":         `3:3: "results" is given twice`,
		`{"runs": [{}], "RUNS": []}`:                                       `1:16: "RUNS" is given twice`,
		`{"runs": [{}], "run\u0073": []}`:                                  `"runs" is given twice`,
		`{"runs": [{}], "runſ": []}`:                                       `is given twice`,
		`{"runs": [{"results": [{"level": "error", "level": "note"}]}]}`:   `"level" is given twice`,
		`{"runs": [{"packages": {"a": {"license": "GPL"}, "a": {}}}]}`:     `"a" is given twice`,
		`{"runs": [{"packages": {"a": {"license": "", "license": "b"}}}]}`: `"license" is given twice`,
		`{"runs": [{"packages": {"a": {"license": "GPL"}, "A": {}}}]}`:     "<nil>",
		`{"runs": [{"results": [], "results": []}], "x": 1, "x": 2}`:       "<nil>",
	} {
		var log struct{ Runs []*run }
		if got := fmt.Sprint(Decode([]byte(text), &log)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
