// Package install puts one contract into every runtime's own files, checks it, and takes it out again.
//
// Rendering gives parts: whole files, marked sections and settings. A [Plan] is what
// it takes to get from the parts that a manifest records to the parts that are wanted.
// Installing, verifying and uninstalling are that one step, with different wants.
//
// Package runtimes says which parts each runtime needs. The text is in templates/.
package install

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/universal-agent-harness/uah/cmd/internal/install/edit"
	"github.com/universal-agent-harness/uah/plugins/sdk"
)

type kind string

const (
	wholeFile kind = "file"
	seed      kind = "seed" // a whole file that is the user's to edit once written
	section   kind = "section"
	setting   kind = "setting"
	item      kind = "item" // of a list in a settings file
)

// part is one thing that uah wants in one file.
type part struct {
	kind kind
	path string
	text string
	// entry is for a setting or an item.
	entry edit.Entry
	// start is what a new file holds before its section.
	start      string
	executable bool
	// asIs keeps a seed that is recorded, whatever it holds.
	asIs bool
}

func file(path, text string) part { return part{kind: wholeFile, path: path, text: text} }

func set(path string, value any, keys ...string) part {
	return part{kind: setting, path: path, entry: edit.Entry{Path: keys, Value: encode(value, "")}}
}

func listed(path string, value any, keys ...string) part {
	return part{kind: item, path: path, entry: edit.Entry{Path: keys, Value: encode(value, ""), Item: true}}
}

func (p part) digest() string {
	if p.entry.Value == nil {
		return digestText([]byte(p.text))
	}
	var value any
	_ = json.Unmarshal(p.entry.Value, &value) // it came from encode
	return digestValue(value)
}

// digestText ignores what git and editors change unasked: line ends and byte order marks.
func digestText(text []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(sdk.Text(text))) }

func digestValue(value any) string { return digestText(encode(value, "")) }

// encode is for values that are known to be JSON. It leaves the shell's "&" and ">" readable.
func encode(value any, indent string) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes())
}
