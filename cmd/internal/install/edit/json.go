package edit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/universal-agent-harness/uah/internal/patterns"
)

// maxBrackets bounds the parser's recursion.
const maxBrackets = 100_000

// jsonSyntax edits JSON, with or without comments and trailing commas.
type jsonSyntax struct{}

var (
	onlyComments = patterns.Lazy(`^(?:\s|//.*|/\*(?s:[^*]|\*+[^*/])*\*+/)*$`)
	hujsonPlace  = patterns.Lazy(`^hujson: line (\d+), column (\d+)`)
	firstIndent  = patterns.Lazy(`\n([ \t]+)"`)
)

func (jsonSyntax) parse(text string) (data any, err error) {
	if onlyComments().MatchString(text) {
		return nil, nil
	}
	if strings.Count(text, "[")+strings.Count(text, "{") > maxBrackets {
		return nil, fmt.Errorf("1:1: there are more than %d lists and objects", maxBrackets)
	}
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return nil, fmt.Errorf("%s", hujsonPlace().ReplaceAllString(err.Error(), "$1:$2"))
	}
	if err := json.Unmarshal(standard, &data); err != nil {
		return nil, fmt.Errorf("1:1: %w", err)
	}
	return data, nil
}

// StrictJSON reports whether the file does without comments and trailing commas.
func (f *File) StrictJSON() bool { return json.Valid([]byte(f.text)) }

// container is an object or a list, as offsets into the text.
type container struct {
	open, close int
	members     []member
}

type member struct {
	key        string
	start, end int
	// comma is the offset of the comma that follows, or -1.
	comma int
	value hujson.Value
}

func containerOf(text string, value hujson.Value) container {
	c := container{open: value.StartOffset, close: value.EndOffset - 1}
	add := func(key string, start int, v hujson.Value) {
		comma := v.EndOffset + len(v.AfterExtra)
		if text[comma] != ',' {
			comma = -1
		}
		c.members = append(c.members, member{key, start, v.EndOffset, comma, v})
	}
	switch v := value.Value.(type) {
	case *hujson.Object:
		for _, m := range v.Members {
			add(m.Name.Value.(hujson.Literal).String(), m.Name.StartOffset, m.Value)
		}
	case *hujson.Array:
		for _, element := range v.Elements {
			add("", element.StartOffset, element)
		}
	}
	return c
}

// index finds a key. Of two with one name, readers take the last.
func (c container) index(key string) int {
	for i, member := range slices.Backward(c.members) {
		if member.key == key {
			return i
		}
	}
	return -1
}

// containerAt finds a path that is known to be in text, which is known to parse.
func containerAt(text string, path []string) container {
	root, _ := hujson.Parse([]byte(text + "\n"))
	c := containerOf(text, root)
	for _, key := range path {
		c = containerOf(text, c.members[c.index(key)].value)
	}
	return c
}

// nested returns the text of the entry from its known keys down: a member of an object, or an item of a list.
func nested(e Entry, known int) (key string, value []byte) {
	if value = e.Value; known == len(e.Path) {
		return "", value
	}
	if e.Item {
		value = fmt.Appendf(nil, "[%s]", value)
	}
	for i := len(e.Path) - 1; i > known; i-- {
		value = fmt.Appendf(nil, "{%s: %s}", quoted(e.Path[i]), value)
	}
	return quoted(e.Path[known]) + ": ", value
}

func quoted(key string) string {
	text, _ := json.Marshal(key) // every string can be
	return string(text)
}

func indentUnit(text string) string {
	if m := firstIndent().FindStringSubmatch(text); m != nil {
		return m[1]
	}
	return "  "
}

func indented(value []byte, indent, unit, eol string) string {
	var out bytes.Buffer
	_ = json.Indent(&out, value, indent, unit) // a fault here is caught by parsing the result
	return strings.ReplaceAll(out.String(), "\n", eol)
}

func (jsonSyntax) add(text, eol string, e Entry, known int) []string {
	if onlyComments().MatchString(text) {
		text = "{}" + eol + text
	}
	c, unit := containerAt(text, e.Path[:known]), indentUnit(text)
	key, value := nested(e, known)
	outer := indentAt(text, c.open)
	if len(c.members) == 0 {
		return []string{text[:c.open+1] + eol + outer + unit + key + indented(value, outer+unit, unit, eol) + eol + outer + text[c.open+1:]}
	}
	last := c.members[len(c.members)-1]
	// The comma goes after the last member, or after the new one if this file ends its lists with one.
	at, before, after := last.end, ",", ""
	if last.comma >= 0 {
		at, before, after = last.comma+1, "", ","
	}
	if lineStart(text, last.start) <= c.open {
		var compact bytes.Buffer
		_ = json.Compact(&compact, value)
		return []string{text[:at] + before + " " + key + compact.String() + after + text[at:]}
	}
	below := at
	if end := max(lineEnd(text, at), at); onlyComments().MatchString(text[at:end]) {
		below = end
	}
	indent := indentAt(text, last.start)
	return []string{text[:at] + before + text[at:below] + eol + indent + key + indented(value, indent, unit, eol) + after + text[below:]}
}

func replaceJSON(text, eol string, e Entry, index int) string {
	m := containerAt(text, e.Path).members[index]
	return text[:m.start] + indented(e.Value, indentAt(text, m.start), indentUnit(text), eol) + text[m.end:]
}

var (
	leadIn  = patterns.Lazy(`(?:\r?\n[ \t]*| )$`)
	leadOut = patterns.Lazy(`^\r?\n`)
)

func (jsonSyntax) remove(text string, path []string, index int) []string {
	if len(path) == 0 {
		rest, _ := strings.CutPrefix(text, "{}")
		return []string{leadOut().ReplaceAllString(rest, "")}
	}
	c := containerAt(text, path)
	if index < 0 {
		if strings.ContainsRune("{[", rune(text[c.open])) && strings.TrimSpace(text[c.open+1:c.close]) != "" {
			return nil // it holds the user's comment
		}
		c = containerAt(text, path[:len(path)-1])
		index = c.index(path[len(path)-1])
	}
	m := c.members[index]
	head, tail := text[:m.start], text[m.end:]
	if m.comma >= 0 {
		tail = text[m.end:m.comma] + text[m.comma+1:]
	} else if index > 0 {
		comma := c.members[index-1].comma
		head = text[:comma] + text[comma+1:m.start]
	}
	tight := leadIn().ReplaceAllString(head, "")
	if len(c.members) == 1 && len(tight) == c.open+1 && leadOut().MatchString(tail) {
		return []string{tight + strings.TrimPrefix(leadOut().ReplaceAllString(tail, ""), indentAt(text, c.open)), head + tail}
	}
	return []string{tight + tail, head + tail}
}
