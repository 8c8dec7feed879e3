package basetests

import (
	"bytes"
	"path"
	"regexp"
	"slices"
)

// The comments and literals of each language, in which brackets mean nothing.
const (
	slashComments = `//[^\n]*|/\*(?s:.*?)\*/|`
	doubleQuoted  = `"(?s:\\.|[^"\\])*"`
	singleQuoted  = `'(?:\\.|[^'\\\n])*'`
	tripleQuoted  = `"""(?s:.*?)"""|`
)

// mask returns source code with spaces for its comments and literals. Every other byte keeps its place.
func mask(name string, text []byte) []byte {
	var pattern string
	switch path.Ext(name) {
	case ".rs":
		pattern = slashComments + `\bb?r###"(?s:.*?)"###|\bb?r##"(?s:.*?)"##|\bb?r#"(?s:.*?)"#|\bb?r"[^"]*"|` + doubleQuoted + `|'(?:\\.[^'\n]*|[^'\\\n])'`
	case ".py":
		pattern = `#[^\n]*|'''(?s:.*?)'''|` + tripleQuoted + doubleQuoted + "|" + singleQuoted
	default:
		pattern = slashComments + tripleQuoted + `"(?:\\.|[^"\\\n])*"|` + singleQuoted + "|`(?s:\\\\.|[^`\\\\])*`"
	}
	masked := slices.Clone(text)
	for _, found := range regexp.MustCompile(pattern).FindAllIndex(text, -1) {
		span{found[0], found[1]}.blank(masked)
	}
	return masked
}

// span is a range of bytes.
type span struct{ start, end int }

func (s span) of(text []byte) []byte { return text[s.start:s.end] }

func (s span) holds(offset int) bool { return s.start <= offset && offset < s.end }

// blank keeps the line breaks, so that a compiler's other complaints still point at the right places.
func (s span) blank(text []byte) {
	for i := s.start; i < s.end; i++ {
		if text[i] != '\n' {
			text[i] = ' '
		}
	}
}

func depthChange(c byte) int {
	switch c {
	case '(', '[', '{':
		return 1
	case ')', ']', '}':
		return -1
	}
	return 0
}

// items splits masked Rust or Java into its declarations, each with the comments and attributes before it.
func items(masked []byte, within span) (found []span) {
	start, depth := within.start, 0
	for i := within.start; i < within.end; i++ {
		depth += depthChange(masked[i])
		closes := masked[i] == '}' && !bytes.HasPrefix(bytes.TrimLeft(masked[i+1:within.end], " \t\r\n"), []byte(";"))
		if depth == 0 && (masked[i] == ';' || closes) {
			found, start = append(found, span{start, i + 1}), i+1
		}
	}
	return found
}

// open parts a declaration into what comes before its braces, and what lies between them.
func open(masked []byte, item span) (header []byte, body span) {
	depth := 0
	for i := item.start; i < item.end; i++ {
		if masked[i] == '{' && depth == 0 {
			return masked[item.start:i], span{i + 1, item.start + bytes.LastIndexByte(item.of(masked), '}')}
		}
		depth += depthChange(masked[i])
	}
	return item.of(masked), span{}
}

// statements splits masked Python or JavaScript at each line break outside brackets.
func statements(masked []byte, from int) (found []span) {
	start, depth := from, 0
	for i := from; i < len(masked) && depth >= 0; i++ {
		depth += depthChange(masked[i])
		if depth == 0 && (masked[i] == '\n' && (i == 0 || masked[i-1] != '\\') || i == len(masked)-1) {
			found, start = append(found, span{start, i + 1}), i+1
		}
	}
	return found
}

// offsetOf finds a line and a column, both counted from 1. A column of 0 is the line's first word.
func offsetOf(text []byte, line, column int) int {
	offset := 0
	for content := range bytes.Lines(text) {
		if line--; line > 0 {
			offset += len(content)
			continue
		}
		if column == 0 {
			column = 1 + len(content) - len(bytes.TrimLeft(content, " \t"))
		}
		return offset + min(column, len(content)) - 1
	}
	return -1
}
