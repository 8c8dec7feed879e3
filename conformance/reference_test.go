package conformance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/universal-agent-harness/uah/conformance/internal/harness"
	"github.com/universal-agent-harness/uah/conformance/internal/reference"
)

func TestReferenceIsFresh(t *testing.T) {
	pages, err := reference.Pages(harness.Root())
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range pages {
		file := filepath.Join(harness.Root(), "docs", "reference", name)
		if os.Getenv("UPDATE") != "" {
			if err := os.WriteFile(file, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got, _ := os.ReadFile(file); string(got) != want {
			t.Errorf("docs/reference/%s is stale: run make reference", name)
		}
	}
}
