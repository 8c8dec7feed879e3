package cue

import (
	"fmt"
	"strings"
	"testing"
)

func TestAFileThatWouldGrowWithoutBoundIsRefused(t *testing.T) {
	// Each step refers twice to the one before.
	doubled := func(step string) (text string) {
		for i := range 40 {
			text += fmt.Sprintf(step+"\n", i+1, i)
		}
		return text
	}
	for text, want := range map[string]string{
		doubled("_a%d: [_a%[2]d, _a%[2]d]"):                     "limit of 20000 values",
		doubled("let a%d = a%[2]d + a%[2]d"):                    "limit of 20000 values",
		doubled(`_x: a%d: "\(_x.a%[2]d)\(_x["a%[2]d"])"`):       "limit of 20000 values",
		doubled("_a%d: [for x in _a%[2]d for y in [1, 2] {x}]"): "limit of 20000 values",
		`_a: "x", id: _a * 1000000`:                             "g.cue:1:14: repeated text",
		`import l "list", a: l.Range(0, 1e9, 1)`:                "Range has no limit",
		strings.Repeat("a: ", 100) + "1":                        "limit of 64 levels",
	} {
		if _, err := loadGoal("g.cue", text); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileMayStillCompute(t *testing.T) {
	goal, err := loadGoal("g.cue", "import \"list\"\n"+validGoal+`
		_dirs: ["a", "b"]
		scope: include: list.Concat([[for dir in _dirs {"\(dir)/**"}], ["c/**"]])
		frozen: scope.include
		limits: corrections: 2 * 2`)
	if err != nil || fmt.Sprint(goal.Frozen, goal.Limits.Corrections) != "[a/** b/** c/**] 4" {
		t.Errorf("got %+v, %v", goal, err)
	}
}

func FuzzGoal(f *testing.F) {
	f.Add(validGoal + `scope: {include: ["src/**"], exclude: [1]}, risks: [{id: "a", paths: ["{"]}], limits: corrections: 3`)
	f.Add(`{"id": "a", "outcome": "b", "acceptance": [{"id": "t", "review": "c"}], "claims": {"forbidden": null}}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, file := range []string{"g.cue", "g.yaml", "g.json"} {
			goal, err := loadGoal(file, text)
			if err == nil && len(goal.Acceptance) == 0 || err != nil && !strings.Contains(err.Error(), file) {
				t.Errorf("%s: got %+v, %v", file, goal, err)
			}
		}
	})
}
