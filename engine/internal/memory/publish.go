package memory

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// publish puts an entry where asset search looks: in the state folder once it is validated, and in the repository once it is promoted.
func (s *Store) publish(e *Entry) error {
	if e.Tier == validated {
		return write(s.validatedFile(*e), e.asset("memory-"+e.ID, "memory"))
	}
	words := regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(e.Title), 6)
	name := strings.Join(append(words, e.ID), "-")
	kind := "runbook"
	if e.Type == "pattern" {
		kind = "skill"
	}
	e.File = ".uah/assets/" + name + "/SKILL.md"
	path := filepath.Join(s.setting.Root, e.File)
	// A file that is there is from an attempt that was cut short, and may have been edited since.
	if _, err := os.Stat(path); err != nil {
		if err := write(path, e.asset(name, kind)); err != nil {
			return err
		}
	}
	return s.unshelve(*e)
}

func (s *Store) validatedFile(e Entry) string { return filepath.Join(s.setting.Validated, e.ID+".md") }

func (s *Store) unshelve(e Entry) error {
	if err := os.Remove(s.validatedFile(e)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func write(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o644)
}

func (e Entry) asset(name, kind string) []byte {
	header, _ := yaml.Marshal(struct { // only strings
		Name, Description string
		Metadata          map[string]any
	}{name, e.Title, map[string]any{"kind": kind, "tags": append([]string{e.Type}, e.Tags...), "memory": e.ID}})
	text := fmt.Appendf(nil, "---\n%s---\n\n%s\n", header, e.Text)
	if len(e.Entities) > 0 {
		text = fmt.Appendf(text, "\nConcerns: %s\n", strings.Join(e.Entities, ", "))
	}
	return text
}
