package call

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/universal-agent-harness/uah/engine/internal/cycle"
	"github.com/universal-agent-harness/uah/engine/internal/home"
	"github.com/universal-agent-harness/uah/engine/internal/rules"
	"github.com/universal-agent-harness/uah/engine/internal/session"
	"github.com/universal-agent-harness/uah/evidence/tree"
)

// newDecider makes a repository with the given path and content pairs.
func newDecider(t testing.TB, files ...string) *Decider {
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", "-b", "main", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	repo, err := tree.Find(dir)
	if err != nil {
		t.Fatal(err)
	}
	h := home.New(repo)
	loader := rules.NewLoader(h)
	machine := cycle.New(h, loader)
	w := &Decider{Home: h, Rules: loader, Cycle: machine, Sessions: &session.Sessions{Home: h, Rules: loader, Cycle: machine}}
	t.Cleanup(func() { h.Close() })
	writeFiles(t, w, files...)
	return w
}

func writeFiles(t testing.TB, w *Decider, files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(w.Home.Repo.Root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
