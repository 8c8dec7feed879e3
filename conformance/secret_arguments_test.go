package conformance

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/universal-agent-harness/uah/engine"
)

// The passwords are plain words, so that only their place in the command can give them away.
func TestNoSecretArgumentIsStored(t *testing.T) {
	forms, err := os.ReadFile("calls/secret-arguments.txt")
	if err != nil {
		t.Fatal(err)
	}
	worktree, _ := openSample(t)
	planted := map[string]string{}
	for form := range strings.Lines(string(forms)) {
		if form = strings.TrimSpace(form); strings.HasPrefix(form, "#") {
			continue
		}
		password := fmt.Sprintf("tulip%c%c", 'a'+len(planted)/26, 'a'+len(planted)%26)
		planted[password] = form
		call := engine.Call{Tool: "Bash", Kind: engine.KindShell, Dir: worktree.Repo.Root, Command: strings.ReplaceAll(form, "{PW}", password)}
		from := engine.Caller{Runtime: "universal", Session: "a", Asks: true}
		if _, err := worktree.Decide(t.Context(), from, call); err != nil {
			t.Fatalf("%s: %v", form, err)
		}
		if err := worktree.Finish(t.Context(), from, call, "failed: "+call.Command); err != nil {
			t.Fatalf("%s: %v", form, err)
		}
	}
	if len(planted) < 100 {
		t.Fatalf("only %d forms were read", len(planted))
	}
	// The journal, the requests and the user's state all lie below the repository's parent. A bundle is made from the journal.
	redactions := 0
	err = filepath.WalkDir(filepath.Dir(worktree.Repo.Root), func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		stored, err := os.ReadFile(file)
		redactions += bytes.Count(stored, []byte("[redacted:"))
		for password, form := range planted {
			if bytes.Contains(stored, []byte(password)) {
				t.Errorf("%s holds the secret of: %s", filepath.Base(file), form)
			}
		}
		return err
	})
	if err != nil || redactions < len(planted) {
		t.Errorf("%d redactions were stored for %d calls: %v", redactions, len(planted), err)
	}
}
