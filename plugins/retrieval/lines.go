package retrieval

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/universal-agent-harness/uah/plugins/internal/jsontext"
)

// formatVersion is the version of the JSONL task and run formats.
const formatVersion = 1

// eachLine visits the lines that are neither blank nor comments, and says where a visit failed.
func eachLine(name, text string, visit func(number int, line string) error) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		if err := visit(number, normal(line)); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return nil
}

// normal makes ids match that look the same: macOS writes the accents in file names
// apart from their letters, and text that is copied from a page has no-break spaces.
func normal(text string) string {
	return norm.NFC.String(strings.ReplaceAll(text, "\u00a0", " "))
}

// textKind tells plain ASCII, which every encoding shares, from UTF-8 and from any other encoding.
func textKind(text string) (isUTF8, isOther bool) {
	isOther = !utf8.ValidString(text)
	return !isOther && utf8.RuneCountInString(text) != len(text), isOther
}

func isJSONL(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return line[0] == '{' || line[0] == '['
		}
	}
	return false
}

// versioned is part of every JSONL line.
type versioned struct{ Version int }

func (v versioned) check() error {
	if v.Version > formatVersion {
		return fmt.Errorf("the line has format version %d, and this uah knows version %d: upgrade uah", v.Version, formatVersion)
	}
	return nil
}

func decodeLine(line string, v interface{ check() error }) error {
	if line[0] != '{' {
		return errors.New("expected JSONL: one object on each line, with no list around them")
	}
	err := json.Unmarshal([]byte(line), v)
	if newer := v.check(); newer != nil {
		return newer
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot be a JSON %s", mismatch.Field, mismatch.Value)
	}
	if err != nil {
		return err
	}
	return jsontext.CheckRepeats(line, v)
}

// id is a JSON string or number, since exported data sets have both.
type id string

func (i *id) UnmarshalJSON(data []byte) error {
	switch first := data[0]; {
	case first == '"' && !bytes.Contains(data, []byte(`\`)):
		*i = id(bytes.TrimSpace(data[1 : len(data)-1]))
	case first == '"':
		err := json.Unmarshal(data, (*string)(i))
		*i = id(normal(string(*i)))
		return err
	case first == '-' || '0' <= first && first <= '9':
		*i = id(data)
	case first != 'n':
		return fmt.Errorf("an id must be a string or a number, not %.40s", data)
	}
	return nil
}
