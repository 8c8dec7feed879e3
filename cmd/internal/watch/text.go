package watch

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/bidi"

	"github.com/universal-agent-harness/uah/cmd/internal/term"
)

// plain is the style of ordinary text, and selected that of the row under the cursor.
const (
	plain    term.Style = ""
	selected term.Style = "1;7"
)

// span is text in one style. Only [styled] makes one, so that no recorded text reaches the terminal as it came.
type span struct {
	style term.Style
	text  string
}

func styled(style term.Style, text string) span { return span{style, visible(text)} }

// line is one row of the screen.
type line []span

func lineOf(style term.Style, text string) line { return line{styled(style, text)} }

// render cuts the line to a width, and marks the cut.
func (l line) render(width int, colour bool) string {
	var out strings.Builder
	for _, part := range l {
		if colour && part.style != plain {
			out.WriteString("\x1b[" + string(part.style) + "m" + part.text + "\x1b[m")
		} else {
			out.WriteString(part.text)
		}
	}
	return ansi.Truncate(out.String(), width, "…")
}

// fit pads or cuts text to a width.
func fit(text string, width int) string {
	text = ansi.Truncate(visible(text), width, "…")
	return text + strings.Repeat(" ", max(width-ansi.StringWidth(text), 0))
}

// visible writes as an escape whatever a terminal would obey, would not draw, would draw over its neighbour, or would reorder.
func visible(text string) string { return escapeUnless(text, drawsAsItself) }

// exact is for what a person approves. It keeps only ASCII, which every terminal draws at the same width and in which no letter
// passes for another.
func exact(text string) string {
	text = escapeUnless(text, isPlainASCII)
	if rest, found := strings.CutSuffix(text, " "); found {
		return rest + `\x20`
	}
	return text
}

func isPlainASCII(r rune) bool { return r >= ' ' && r <= '~' }

func drawsAsItself(r rune) bool {
	const blankBraille, firstFlagLetter, lastFlagLetter = 0x2800, 0x1F1E6, 0x1F1FF
	switch {
	case r < utf8.RuneSelf:
		return isPlainASCII(r)
	case !unicode.In(r, unicode.L, unicode.N, unicode.P, unicode.Sm, unicode.Sc, unicode.So),
		unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Other_Grapheme_Extend),
		r == blankBraille, r >= firstFlagLetter && r <= lastFlagLetter:
		return false
	}
	properties, _ := bidi.LookupRune(r)
	class := properties.Class()
	// Between two letters it must take room of its own, and join neither.
	return class != bidi.R && class != bidi.AL && class != bidi.AN && runeWidth(r) > 0 && ansi.StringWidth("a"+string(r)+"a") == runeWidth(r)+2
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	return ansi.StringWidth(string(r))
}

func escapeUnless(text string, keep func(rune) bool) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case keep(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
		text = text[size:]
	}
	return out.String()
}

// wrap breaks visible text into rows that together are the text. It breaks before a space where it can, so a row that starts
// with none goes on with the word before it, and no space is lost to sight at the end of a row.
func wrap(text string, width int) (rows []string) {
	start, used, space := 0, 0, 0
	for i, r := range text {
		if r == ' ' && i > start && text[i-1] != ' ' {
			space = i
		}
		for used+runeWidth(r) > width && i > start {
			end := i
			if space > start {
				end = space
			}
			rows, start, used = append(rows, text[start:end]), end, ansi.StringWidth(text[end:i])
		}
		used += runeWidth(r)
	}
	return append(rows, text[start:])
}

// paragraph is a line of a page, before it is wrapped.
type paragraph struct {
	// lead starts its first row, and margin the others. Without a margin they are indented as far as the lead goes.
	lead   line
	margin string
	body   span
	// verbatim keeps the spaces at which it is broken.
	verbatim bool
}

func prose(style term.Style, text string) paragraph { return paragraph{body: styled(style, text)} }

func labelled(label span, text string) paragraph {
	return paragraph{lead: line{label}, body: styled(plain, text)}
}

func (p paragraph) rows(width int) (rows []line) {
	indent := 0
	for _, part := range p.lead {
		indent += ansi.StringWidth(part.text)
	}
	lead := p.lead
	for i, text := range wrap(p.body.text, max(width-indent, 2)) {
		if i > 0 {
			lead = lineOf(term.Faint, fmt.Sprintf("%*s", indent, p.margin))
		}
		if i > 0 && !p.verbatim {
			text = strings.TrimLeft(text, " ")
		}
		rows = append(rows, append(lead[:len(lead):len(lead)], span{p.body.style, text}))
	}
	return rows
}
