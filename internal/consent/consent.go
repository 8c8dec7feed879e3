// Package consent remembers which commands and addresses in a repository's rules the user has agreed to.
//
// Anyone can write a repository, so uah runs or posts to none of them before [Item.Check] passes.
// Agreements lie in the user's configuration folder, which no agent may change.
package consent

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"

	"github.com/universal-agent-harness/uah/internal/paths"
)

// Item is one setting that would have uah run a command or reach an address.
type Item struct {
	// Root is the worktree. Repository is git's common folder, so that an agreement holds in linked worktrees too.
	Root, Repository string
	// Section and Name place the setting, as "notify" and "team" do.
	Section, Name string
	// Does completes "It would …" for the person who is asked. It shows all that matters, and no secret.
	Does string
	// Setting is all of the setting, as anything that JSON can encode.
	Setting any
	// Command is what it runs from the worktree's root, if anything. The files that it names there are agreed to with it.
	Command []string
}

// Status says whether an item may be used.
type Status string

// Only [Agreed] may be used.
const (
	Agreed   Status = "agreed"
	Unagreed Status = "unagreed"
	Changed  Status = "changed"
)

// State is an item as it is now.
type State struct {
	Field  string `json:"field"`
	Does   string `json:"does"`
	Status Status `json:"status"`
	// Files are those of the repository that its command names.
	Files []string `json:"files"`

	digest, file string
}

// ErrNotAgreed matches the error of an item that may not be used yet.
var ErrNotAgreed = errors.New("you have not agreed to")

// Field names the item, such as "notify.team".
func (i Item) Field() string { return i.Section + "." + i.Name }

// State reads the item's files, and compares it with what was agreed.
func (i Item) State() (State, error) {
	s := State{Field: i.Field(), Does: i.Does, Status: Unagreed, Files: []string{}}
	files, err := namedFiles(i.Root, i.Command)
	if err != nil {
		return s, fmt.Errorf("%s: %w", s.Field, err)
	}
	for _, file := range files {
		s.Files = append(s.Files, file.Path)
	}
	whole, err := json.Marshal([]any{i.Setting, i.Command, files})
	if err != nil {
		return s, err
	}
	s.digest = fmt.Sprintf("%x\n", sha256.Sum256(whole))
	if s.file, err = paths.UserConfig(paths.Agreed, i.Section, fmt.Sprintf("%.16x", sha256.Sum256([]byte(i.Repository+"\x00"+i.Name)))); err != nil {
		return s, err
	}
	switch agreed, err := os.ReadFile(s.file); {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return s, err
	case string(agreed) == s.digest:
		s.Status = Agreed
	default:
		s.Status = Changed
	}
	return s, nil
}

// Check fails unless the user has agreed to the item as it is now. Call it just before each use.
func (i Item) Check() error {
	s, err := i.State()
	if err != nil || s.Status == Agreed {
		return err
	}
	since := ""
	if s.Status == Changed {
		since = " since it, or a file that it names, changed"
	}
	return fmt.Errorf("%w %s%s\nnext: a person can run, in a terminal of their own: uah agree", ErrNotAgreed, s.Field, since)
}

// Agree records the state that was shown, so a file that has changed meanwhile is not agreed to.
// The caller must make sure that a person wants it.
func (s State) Agree() error {
	if err := os.MkdirAll(filepath.Dir(s.file), 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(s.file, []byte(s.digest), 0o600)
}

// Revoke takes an agreement back, if there is one.
func (s State) Revoke() error {
	if err := os.Remove(s.file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Any reports whether the user has agreed to anything of a section, in any repository. It reads no rule.
func Any(section string) bool {
	dir, err := paths.UserConfig(paths.Agreed, section)
	entries, _ := os.ReadDir(dir) // a missing folder holds none
	return err == nil && len(entries) > 0
}
