package engine

import (
	"testing"
	"time"
)

const benchmarkGoal = `{"id": "a", "outcome": "b", "acceptance": [{"id": "c", "gate": "tests"}], "scope": {"include": ["src/**"]}}`

func BenchmarkInput(b *testing.B) {
	w := newWorktree(b, ".uah/goal.json", benchmarkGoal, "src/app.py", "")
	rules, err := w.Rules()
	if err != nil {
		b.Fatal(err)
	}
	for name, call := range map[string]Call{
		"status":   {Kind: KindShell, Command: "git status --short"},
		"pipeline": {Kind: KindShell, Command: "cd src && pytest -q tests/test_app.py 2>&1 | tail -20 > /tmp/out.log; grep -rn LIMIT ."},
		"edit":     {Kind: KindEdit, Paths: []string{"src/app.py"}, Content: "LIMIT = 100"},
		"refused":  {Kind: KindShell, Command: "git reset --hard"},
	} {
		call.Dir = w.Repo.Root
		in, _ := w.input(call, rules, time.Now())
		b.Run("gather/"+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := w.input(call, rules, time.Now()); err != nil {
					b.Fatal(err)
				}
			}
		})
		_, _ = rules.Policies.Decide(b.Context(), "tool", in)
		b.Run("decide/"+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := rules.Policies.Decide(b.Context(), "tool", in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
