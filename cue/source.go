// Package cue reads goals and profiles, and is the one package that calls CUE.
//
// A file may be CUE, YAML or JSON. The schemas, in the schema folder, are closed,
// and are also the reference for every field.
package cue

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"cuelang.org/go/cue"
	cueerrors "cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/parser"
	cuejson "cuelang.org/go/encoding/json"
	"cuelang.org/go/encoding/yaml"

	"github.com/universal-agent-harness/uah/plugins/sdk"
)

// Dir is the folder of a repository that holds its rules.
const Dir = ".uah"

const (
	maxFileSize   = 1 << 20
	formatVersion = 1
)

var extensions = []string{".cue", ".yaml", ".yml", ".json"}

// otherFormats are those that someone may well take for readable.
var otherFormats = []string{".toml", ".jsonc", ".json5", ".cue.rtf", ".yaml.rtf", ".json.rtf"}

// formatOf returns the extension that says how a file is written, or "". Notepad adds .txt to a name.
func formatOf(file string) string {
	if extension := path.Ext(strings.TrimSuffix(strings.ToLower(file), ".txt")); slices.Contains(extensions, extension) {
		return extension
	}
	return ""
}

// source is one parsed file: data to merge and validate, and a value that knows where each field was written.
type source struct {
	file  string
	value cue.Value
	data  map[string]any
}

// Find returns the path of the goal, profile or other contract called name, in
// whichever format it is written, or "" when there is none.
func Find(fsys fs.FS, name string) (string, error) {
	entries, err := fs.ReadDir(fsys, Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("look for the %s: %w", name, err)
	}
	// Rules must not go unread because of how their file's name was typed, or what an editor added to it.
	var found, doubled, unreadable []string
	for _, entry := range entries {
		file := path.Join(Dir, entry.Name())
		switch extension, ok := strings.CutPrefix(strings.ToLower(entry.Name()), name); {
		case !ok || entry.IsDir():
		case slices.Contains(extensions, extension):
			found = append(found, file)
		case formatOf(file) != "" && extension == formatOf(file)+path.Ext(extension):
			doubled = append(doubled, file)
		case slices.Contains(otherFormats, extension), name == "profile" && (extension == "" || extension == ".txt"):
			unreadable = append(unreadable, file)
		}
	}
	if found == nil {
		found = doubled
	}
	if found == nil && unreadable != nil {
		return "", fmt.Errorf("%s would not be read: write it as CUE, YAML or JSON in plain text, and end its name in .cue, .yaml or .json", unreadable[0])
	}
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("there is more than one %s (%s): keep one", name, strings.Join(found, ", "))
}

func readSource(ctx *cue.Context, fsys fs.FS, file string) (source, error) {
	text, err := readText(fsys, file)
	if err != nil {
		return source{}, err
	}
	value, err := parse(ctx, file, text)
	if err != nil {
		return source{}, cmp.Or(encodingFault(file, text), syntaxErrors(file, err))
	}
	return newSource(file, value)
}

func newSource(file string, value cue.Value) (source, error) {
	s := source{file: file, value: value}
	err := value.Validate(cue.Concrete(true))
	var encoded []byte
	if err == nil {
		encoded, err = s.value.MarshalJSON()
	}
	if err != nil {
		return source{}, syntaxErrors(file, err)
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if decoder.Decode(&s.data) != nil {
		return source{}, Error{file, 1, 1, fmt.Sprintf("the file must hold fields, not a %s", s.value.Kind())}
	}
	if version, _ := s.value.LookupPath(cue.ParsePath("version")).Int64(); version > formatVersion {
		return source{}, sources{s}.fault(place{"version"},
			"this file has format version %d, and this uah knows version %d: upgrade uah", version, formatVersion)
	}
	return s, nil
}

// readText returns a file as UTF-8 with LF line ends.
func readText(fsys fs.FS, file string) ([]byte, error) {
	f, err := fsys.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", file, err)
	}
	if len(text) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than the limit of 1 MiB", file)
	}
	// An editor shows a lone CR as a line end, while to CUE a comment would run on over the field below it.
	return bytes.ReplaceAll(sdk.Text(text), []byte("\r"), []byte("\n")), nil
}

func parse(ctx *cue.Context, file string, text []byte) (cue.Value, error) {
	switch formatOf(file) {
	case ".yaml", ".yml":
		syntax, err := yaml.Extract(file, text)
		if err != nil {
			return cue.Value{}, cmp.Or(invisibleFault(file, text), err)
		}
		if err := checkBulk(file, syntax); err != nil {
			return cue.Value{}, err
		}
		// An empty document reads as "null, or anything".
		value, _ := ctx.BuildFile(syntax).Default()
		return value, nil
	case ".json":
		syntax, err := cuejson.Extract(file, text)
		if err == nil {
			err = checkBulk(file, syntax)
		}
		if err != nil {
			return cue.Value{}, err
		}
		return ctx.BuildExpr(syntax), nil
	}
	syntax, err := parser.ParseFile(file, text)
	if err == nil {
		err = checkBulk(file, syntax)
	}
	if err != nil {
		return cue.Value{}, err
	}
	return ctx.BuildFile(syntax), nil
}

// encodingFault finds the first byte that is not UTF-8 text. The parsers' own words for it name no cause.
func encodingFault(file string, text []byte) error {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			line := bytes.LastIndexByte(text[:at], '\n')
			return Error{file, 1 + bytes.Count(text[:at], []byte("\n")), at - line, fmt.Sprintf(
				"the byte 0x%02X is not UTF-8 text, so the file is in another encoding, such as Windows-1252: save it as UTF-8", text[at])}
		}
		at += size
	}
	return nil
}

// invisibleFault finds what makes YAML that looks right unreadable. The parser's own words for it name no cause.
func invisibleFault(file string, text []byte) error {
	for i, line := range strings.Split(string(text), "\n") {
		if indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; strings.Contains(indent, "\t") && indent != line {
			return Error{file, i + 1, strings.Index(line, "\t") + 1, "YAML is indented with spaces, and this is a tab"}
		}
		if at := strings.Index(line, ":\u00a0"); at >= 0 {
			return Error{file, i + 1, at + 2, "a colon needs a plain space after it, and this is a no-break space"}
		}
	}
	return nil
}

func syntaxErrors(file string, err error) error {
	if _, placed := errors.AsType[Error](err); placed {
		return err
	}
	var faults []Error
	for _, e := range cueerrors.Errors(err) {
		fault := Error{File: file, Line: 1, Column: 1, Message: e.Error()}
		if positions := cueerrors.Positions(e); len(positions) > 0 {
			fault.Line, fault.Column = positions[0].Line(), positions[0].Column()
		}
		// The YAML reader puts its place in the text.
		if rest, ok := strings.CutPrefix(fault.Message, file+":"); ok {
			_, _ = fmt.Sscanf(rest, "%d:%d", &fault.Line, &fault.Column)
			fault.Message = strings.TrimLeft(rest, "0123456789: ")
		}
		faults = append(faults, fault)
	}
	return join(faults)
}
