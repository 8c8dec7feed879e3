package assets

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func readLines[T any](t *testing.T, name string) (rows []T) {
	text, err := os.ReadFile("../../../../shared/data/assets/" + name)
	if err != nil {
		t.Skip("there is no public test data beside the repository")
	}
	for line := range strings.Lines(string(text)) {
		rows = append(rows, *new(T))
		if err := json.Unmarshal([]byte(line), &rows[len(rows)-1]); err != nil {
			t.Fatal(err)
		}
	}
	return rows
}

// The weights were chosen on MetaTool's odd lines. The even lines are held out.
func TestRecallOnHeldOutPublicQueries(t *testing.T) {
	var files []string
	for i, a := range readLines[struct{ ID, Description string }](t, "assets.jsonl") {
		files = append(files, fmt.Sprintf(".uah/assets/%d/SKILL.md", i), fmt.Sprintf("---\nname: %q\ndescription: %q\n---\n", a.ID, a.Description))
	}
	l := newLibrary(t, files...)
	found, asked := 0.0, 0.0
	for i, q := range readLines[struct {
		Query    string
		Expected []string
	}](t, "queries.jsonl") {
		if i%2 == 1 {
			asked++
			if slices.Contains(search(t, l, Query{Text: q.Query}), q.Expected[0]) {
				found++
			}
		}
	}
	t.Logf("recall@5 %.3f", found/asked)
	if found/asked < 0.65 {
		t.Errorf("recall@5 is %.3f", found/asked)
	}
}
