// Package scrub takes secrets and the user's home folder out of what goes into a bundle.
package scrub

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"github.com/universal-agent-harness/uah/internal/paths"
	"github.com/universal-agent-harness/uah/plugins/secrets"
)

// maxRemembered bounds the strings that are known to be clean. A journal repeats most of its own.
const maxRemembered = 1 << 16

// Scrubber is not safe for concurrent use.
type Scrubber struct {
	homes []string
	clean map[string]bool
}

// Secrets returns a scrubber that leaves the home folder's name in.
func Secrets() *Scrubber { return &Scrubber{clean: map[string]bool{}} }

// New returns a scrubber for the current user.
func New() *Scrubber {
	s := Secrets()
	if home, err := os.UserHomeDir(); err == nil && filepath.IsAbs(home) && filepath.Dir(home) != home {
		home = filepath.Clean(home)
		s.homes = []string{home, filepath.ToSlash(home)}
		// The resolved form goes first, since on macOS it ends in the other.
		if resolved, err := filepath.EvalSymlinks(home); err == nil {
			s.homes = slices.Insert(s.homes, 0, resolved)
		}
	}
	s.homes = slices.Compact(s.homes)
	return s
}

// Text redacts secrets, and writes the home folder as ~.
func (s *Scrubber) Text(text string) string {
	text, _ = secrets.Redact(text)
	return s.shorten(text)
}

func (s *Scrubber) shorten(text string) string {
	for _, home := range s.homes {
		text = paths.Shorten(text, home, "~")
	}
	return text
}

// JSON scrubs each string of a valid document, and leaves every other byte as it is.
func (s *Scrubber) JSON(document []byte) (scrubbed []byte, changed bool) {
	done := 0
	for at := 0; ; {
		start, end := nextString(document, at)
		if start < 0 {
			break
		}
		if replacement := s.literal(document[start:end]); replacement != nil {
			scrubbed, done = append(append(scrubbed, document[done:start]...), replacement...), end
		}
		at = end
	}
	if scrubbed == nil {
		return document, false
	}
	return append(scrubbed, document[done:]...), true
}

func nextString(document []byte, from int) (start, end int) {
	skipped := bytes.IndexByte(document[from:], '"')
	if skipped < 0 {
		return -1, -1
	}
	start = from + skipped
	for end = start + 1; end < len(document); end++ {
		switch document[end] {
		case '\\':
			end++
		case '"':
			return start, end + 1
		}
	}
	return -1, -1
}

// literal returns nil for a JSON string that is clean.
func (s *Scrubber) literal(quoted []byte) []byte {
	if s.clean[string(quoted)] {
		return nil
	}
	var text string
	if json.Unmarshal(quoted, &text) != nil {
		return []byte(`"[redacted:unreadable]"`)
	}
	if scrubbed := s.Text(text); scrubbed != text {
		encoded, _ := json.Marshal(scrubbed) // a string
		return encoded
	}
	if len(s.clean) < maxRemembered && len(quoted) < 256 {
		s.clean[string(quoted)] = true
	}
	return nil
}
