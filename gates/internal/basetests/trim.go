package basetests

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/universal-agent-harness/uah/internal/testruns"
)

// place is where a compiler or runner objects.
type place struct {
	file         string
	line, column int
}

// placePattern reads "file:3:1", Python's `"file", line 3` and Maven's "file:[3,1]".
var placePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([^\s"'(<>:]+\.(?:go|rs|py|java|kt|[cm]?[jt]sx?))\b(?:(?::\[|:|", line )(\d+)(?:[:,](\d+))?)?`)
})

// Trim takes out of the tests whatever names code that is gone, so that their neighbours can run. It returns the files that it has changed.
// Paths in the troubles start at dir, or with a slash at the root. read returns nil for a file that is not there.
func Trim(troubles []testruns.Trouble, dir string, read func(name string) *File) Files {
	trimmed := Files{}
	for _, trouble := range troubles {
		for _, at := range placesIn(trouble, dir, read) {
			file, edited := trimmed[at.file]
			if !edited {
				file = read(at.file)
			}
			// An edit to Python moves what follows it, so a second complaint waits for the next run.
			if file == nil || edited && path.Ext(at.file) == ".py" {
				continue
			}
			text := trimAt(at, trouble.Text, slices.Clone(file.Text))
			if !bytes.Equal(text, file.Text) {
				trimmed[at.file] = &File{Text: text, Executable: file.Executable}
			} else if !edited && roleByName(at.file) == Test {
				trimmed[at.file] = nil
			}
		}
	}
	return trimmed
}

// placesIn returns each place in the tests at which a compiler objects, or the innermost one of a stack trace.
func placesIn(trouble testruns.Trouble, dir string, read func(name string) *File) (places []place) {
	inError := true
	for line := range strings.Lines(trouble.Text + "\n" + trouble.File) {
		// Rust gives the place under the message, and gives places for its warnings and notes too.
		if line[0] != ' ' && containsAny(line[:min(len(line), 8)], "error", "warning", "note", "help") {
			inError = strings.HasPrefix(line, "error")
		}
		for _, match := range placePattern().FindAllStringSubmatch(line, -1) {
			at := place{file: path.Join(dir, match[1])}
			if path.IsAbs(match[1]) {
				at.file = path.Clean(match[1][1:])
			}
			at.line, _ = strconv.Atoi(match[2])
			at.column, _ = strconv.Atoi(match[3])
			isRust := path.Ext(at.file) == ".rs"
			if (isRust && inError && strings.Contains(line, "-->") || !isRust && roleByName(at.file) == Test) && read(at.file) != nil && objects(at, line) {
				places = append(places, at)
			}
		}
	}
	switch {
	case len(places) == 0:
	case path.Ext(places[0].file) == ".py":
		return places[len(places)-1:]
	case slices.Contains(scriptEndings, path.Ext(places[0].file)):
		located := slices.IndexFunc(places, func(at place) bool { return at.line > 0 })
		return []place{places[max(located, 0)]}
	}
	return places
}

// objects tells a complaint from a line that only mentions a file.
func objects(at place, line string) bool {
	return slices.Contains(scriptEndings, path.Ext(at.file)) || at.line > 0 && !containsAny(line, "[WARNING]", ": warning:", "other declaration")
}

func trimAt(at place, complaint string, text []byte) []byte {
	offset := offsetOf(text, at.line, at.column)
	switch extension := path.Ext(at.file); {
	case slices.Contains(scriptEndings, extension):
		return trimScript(at, complaint, text)
	case offset < 0:
	case extension == ".py":
		return trimPython(text, offset)
	case extension == ".go":
		trimGo(text, offset)
	case extension == ".java":
		trimItem(text, mask(at.file, text), span{0, len(text)}, offset)
	case extension == ".rs":
		file := readRust(text)
		if roleByName(at.file) == Test || slices.ContainsFunc(file.tests(file.all()), func(test span) bool { return test.holds(offset) }) {
			trimItem(text, file.masked, file.all(), offset)
		}
	}
	return text
}

func trimGo(text []byte, offset int) {
	files := token.NewFileSet()
	parsed, err := parser.ParseFile(files, "", text, parser.SkipObjectResolution)
	if err != nil {
		return
	}
	for _, declaration := range parsed.Decls {
		parts := []ast.Node{declaration}
		if group, ok := declaration.(*ast.GenDecl); ok && group.Lparen.IsValid() {
			parts = nil
			for _, spec := range group.Specs {
				parts = append(parts, spec)
			}
		}
		for _, part := range parts {
			if whole := (span{files.Position(part.Pos()).Offset, files.Position(part.End()).Offset}); whole.holds(offset) {
				whole.blank(text)
			}
		}
	}
}

// trimItem blanks the innermost function or import of Rust or Java that holds an offset.
func trimItem(text, masked []byte, within span, offset int) {
	for _, item := range items(masked, within) {
		if !item.holds(offset) || masked[offset] == ' ' {
			continue
		}
		header, body := open(masked, item)
		has := func(keyword string) bool { return slices.Contains(words(header), keyword) }
		switch {
		case body.holds(offset) && (has("mod") || has("class")):
			trimItem(text, masked, body, offset)
		case body.holds(offset) && has("use"):
			name := span{offset, offset}
			for depth := 0; name.end < body.end && depth+depthChange(masked[name.end]) >= 0 && (depth > 0 || masked[name.end-1] != ',' || name.end == offset); name.end++ {
				depth += depthChange(masked[name.end])
			}
			name.start = bytes.LastIndexAny(masked[:offset], ",{") + 1
			name.blank(text)
		default:
			item.blank(text)
		}
	}
}
