package assets

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/universal-agent-harness/uah/cue"
)

func write(t *testing.T, root string, files ...string) {
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(root, files[i])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(files[i+1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func newLibrary(t *testing.T, files ...string) *Library {
	profile, err := cue.LoadProfile(nil, "")
	if err != nil {
		t.Fatal(err)
	}
	return reopen(t, &Library{root: t.TempDir(), state: t.TempDir(), config: profile.Assets}, files...)
}

func reopen(t *testing.T, l *Library, files ...string) *Library {
	write(t, l.root, files...)
	l, err := Open(t.Context(), l.root, l.state, l.config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { l.Close() })
	return l
}

func search(t *testing.T, l *Library, query Query) (ids []string) {
	query.Limit = 5
	answer, err := l.Search(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range answer.Results {
		ids = append(ids, r.ID)
	}
	return ids
}
