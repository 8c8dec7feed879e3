package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// newWorktree makes a repository with the given path and content pairs.
func newWorktree(t testing.TB, files ...string) *Worktree {
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", "-b", "main", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	w, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { w.Close() })
	writeFiles(t, w, files...)
	return w
}

func writeFiles(t testing.TB, w *Worktree, files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(w.Repo.Root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAnEditAppliesToTheVeryNextRead(t *testing.T) {
	w := newWorktree(t)
	var last *Rules
	for _, edit := range [][]string{
		{},
		{"team.cue", `distribution: "public" `, ".uah/profile.cue", `extends: "team.cue"`},
		{"team.cue", `distribution: "private"`}, // the same size, and likely the same tick
		{".uah/policies/deep/a.rego", "package a"},
		{".uah/policies/deep/b.rego", "package b"},
		{".uah/goal.json", `{"id": "a", "outcome": "b", "acceptance": [{"id": "c", "gate": "tests"}]}`},
	} {
		writeFiles(t, w, edit...)
		rules, err := w.Rules()
		if err != nil || rules == last {
			t.Fatalf("%q went unnoticed: %v", edit, err)
		}
		if again, _ := w.Rules(); again != rules {
			t.Errorf("after %q, unchanged rules were read again", edit)
		}
		last = rules
	}
}

func TestAJournalThatWasRemovedIsNotWrittenTo(t *testing.T) {
	w := newWorktree(t)
	first, err := w.Journal(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if err := os.RemoveAll(paths.InState(w.Repo.Root)); err != nil {
		t.Fatal(err)
	}
	if second, err := w.Journal(t.Context()); err != nil || second == first || !w.HasJournal() {
		t.Errorf("got the old journal, %v", err)
	}
}
